import { revisionsHeard } from '../../core/loops/history/run-status.ts';
import type { Item } from '../../core/loops/item.ts';
import type { GITHUB_SOURCES, Source, SourceOf } from '../../core/loops/source.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { failureItems } from '../../forge/github/ci/failed-jobs.ts';
import type { GitHub } from '../../forge/github/client.ts';
import { commentItems, issueItem, issueItems } from '../../forge/github/issues.ts';
import { mergedItems, type Span } from '../../forge/github/merged.ts';
import { type Past, pullItem, pullItems } from '../../forge/github/pulls.ts';
import { whyStale } from '../../forge/github/staleness.ts';
import type { Issue } from '../../forge/github/types.ts';
import { attemptsOn } from '../../store/tables/loop-runs.ts';
import { defaultBranchOf, fetchRef, sinceLastTag } from '../../workspace/git/remote.ts';
import { githubOf, keyOf, projectRepository } from '../project.ts';
import { whyUnheard } from '../triggers/forge-events.ts';
import type { Asker } from './types.ts';

const DAY_MS = 86_400_000;

type GitHubSource = SourceOf<(typeof GITHUB_SOURCES)[number]>;

export async function githubItems(asker: Asker, source: GitHubSource): Promise<Item[]> {
  const github = await githubOf(asker.project);
  const items = await listed(github, asker, source);
  for (const [item, reason] of github.gaps) asker.gaps.push({ item, reason });
  return items;
}

async function listed(github: GitHub, asker: Asker, source: GitHubSource): Promise<Item[]> {
  const { loop } = asker;
  switch (source.kind) {
    case 'issues':
      return issueItems(github, source);
    case 'pulls':
      return pullItems(github, forLoop(asker, source), pastOf(asker));
    case 'failed-runs':
      return failureItems(github, source);
    case 'comments':
      return commentItems(github, source, loop.edits);
    case 'merged':
      return mergedItems(github, await spanOf(asker, source), loop);
  }
}

/** Reads an item's live state again, just before its run starts. */
export async function currentItem(asker: Asker, item: Item, source: Source | undefined): Promise<Item | string> {
  const { subject } = item;
  if (!subject || subject.type === 'other') return (!source && (await whyUnheard(asker.project, item))) || item;
  const github = await githubOf(asker.project);
  const stale = await whyStale(github, subject);
  if (stale) return stale;
  if (source?.kind === 'pulls') {
    const now = await pullItem(github, forLoop(asker, source), subject.number ?? 0, pastOf(asker));
    return now?.revision === item.revision ? now : 'It has changed since it was listed.';
  }
  if (subject.type !== 'issue' || source) return item;
  const issue = await github.get<Issue>(`/issues/${subject.number}`);
  // One that another loop handed over has only that loop's note.
  return {
    ...(await issueItem(github, issue, item.body && `A note from the loop that handed it over:\n${item.body}`)),
    id: item.id,
    revision: item.revision,
  };
}

/** A loop that edits has nothing to do for a pull request that needs nothing. */
function forLoop({ loop }: Asker, source: SourceOf<'pulls'>): SourceOf<'pulls'> {
  return { ...source, needsWork: source.needsWork || loop.edits };
}

function pastOf({ project, loop, level }: Asker): Past {
  return async (id: string): Promise<string[]> => {
    const attempts =
      (await project.store.withRetry((db) => attemptsOn(db, keyOf(project, loop.name), [id]))).get(id) ?? [];
    return revisionsHeard(level, attempts);
  };
}

async function spanOf({ project, loop }: Asker, { sinceMs }: SourceOf<'merged'>): Promise<Span> {
  const repository = await projectRepository(project);
  const branch = loop.branch ?? (await defaultBranchOf(repository));
  if (branch && sinceMs !== undefined) return { branch, sinceMs };
  const tip = branch && (await fetchRef(repository, `refs/heads/${branch}`));
  if (!tip) throw new OutsideError(`origin has no ${branch ? `branch ${branch}` : 'default branch'}.`);
  const { commits, taggedAt } = await sinceLastTag(repository, tip.commit);
  return { branch, commits, sinceMs: taggedAt && Date.now() - taggedAt + DAY_MS };
}
