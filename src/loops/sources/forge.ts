// The sources whose items come from the repository's forge.
import { handledRevisions } from '../../core/loops/history/run-status.ts';
import type { Item } from '../../core/loops/item.ts';
import type { FORGE_SOURCES, Source, SourceOf } from '../../core/loops/source.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import type { Forge } from '../../forge/forge.ts';
import { listCommentItems } from '../../forge/items/comments.ts';
import { listFailureItems } from '../../forge/items/failures.ts';
import { listIssueItems, readIssueItem } from '../../forge/items/issues.ts';
import { listMergedItems, type MergeRange } from '../../forge/items/merged.ts';
import { listPullItems, type ReadHandledRevisions, readPullItem } from '../../forge/items/pulls.ts';
import { whyStale } from '../../forge/staleness.ts';
import { readAttempts } from '../../store/tables/loop-runs.ts';
import { fetchRef, readDefaultBranch, sinceLastTag } from '../../workspace/git/remote.ts';
import { openProjectForge, projectRepository, toLoopKey } from '../project.ts';
import { whyUntrusted } from '../triggers/forge-events.ts';
import type { CurrentItem, SourceContext } from './types.ts';

const DAY_MS = 86_400_000;

type ForgeSource = SourceOf<(typeof FORGE_SOURCES)[number]>;

export async function listForgeItems(context: SourceContext, source: ForgeSource): Promise<Item[]> {
  const forge = await openProjectForge(context.project);
  const items = await listByKind(forge, context, source);
  for (const [item, reason] of forge.omissions) context.omissions.push({ item, reason });
  return items;
}

async function listByKind(forge: Forge, context: SourceContext, source: ForgeSource): Promise<Item[]> {
  const { loop } = context;
  switch (source.kind) {
    case 'issues':
      return listIssueItems(forge, source);
    case 'pulls':
      return listPullItems(forge, narrowForLoop(context, source), handledRevisionsReader(context));
    case 'failed-runs':
      return listFailureItems(forge, source);
    case 'comments':
      return listCommentItems(forge, source, loop.edits);
    case 'merged':
      return listMergedItems(forge, await findMergeRange(context, source), loop);
  }
}

/** Reads an item again, just before its run starts. `source` is undefined for an item that came as a trigger. */
export async function readCurrentForgeItem(
  context: SourceContext,
  item: Item,
  source: Source | undefined,
): Promise<CurrentItem> {
  const { subject } = item;
  if (!subject || subject.type === 'other') {
    const untrusted = source ? undefined : await whyUntrusted(context.project, item);
    return untrusted ? { skip: untrusted } : { item };
  }
  const forge = await openProjectForge(context.project);
  const stale = await whyStale(forge, subject);
  if (stale) return { skip: stale };
  const { number = 0 } = subject;
  if (source?.kind === 'pulls') {
    const current = await readPullItem(forge, narrowForLoop(context, source), number, handledRevisionsReader(context));
    return current?.revision === item.revision ? { item: current } : { skip: 'It has changed since it was listed.' };
  }
  if (subject.type !== 'issue' || source) return { item };
  // Another loop handed this issue over. The item's body is that loop's note, and not the issue's text.
  const note = item.body && `A note from the loop that handed it over:\n${item.body}`;
  const current = await readIssueItem(forge, await forge.getIssue(number), note);
  return { item: { ...current, id: item.id, revision: item.revision } };
}

/** A loop that edits only gets the pull requests that need work. */
function narrowForLoop({ loop }: SourceContext, source: SourceOf<'pulls'>): SourceOf<'pulls'> {
  return { ...source, needsWork: source.needsWork || loop.edits };
}

function handledRevisionsReader({ project, loop, level }: SourceContext): ReadHandledRevisions {
  return async (id: string): Promise<string[]> => {
    const attempts = await project.store.withRetry((db) => readAttempts(db, toLoopKey(project, loop.name), [id]));
    return handledRevisions(level, attempts.get(id) ?? []);
  };
}

async function findMergeRange({ project, loop }: SourceContext, { sinceMs }: SourceOf<'merged'>): Promise<MergeRange> {
  const repository = await projectRepository(project);
  const branch = loop.branch ?? (await readDefaultBranch(repository));
  if (!branch) throw new OutsideError('origin has no default branch.');
  if (sinceMs !== undefined) return { branch, sinceMs };
  const tip = await fetchRef(repository, `refs/heads/${branch}`);
  if (!tip) throw new OutsideError(`origin has no branch ${branch}.`);
  const { commits, taggedAt } = await sinceLastTag(repository, tip.commit);
  return { branch, commits, sinceMs: taggedAt && Date.now() - taggedAt + DAY_MS };
}
