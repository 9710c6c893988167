// Brings into the change the files that the services generate from it, such as Rails' schema.rb. The checks meet them as
// they are generated, so the change must hold them in that form.
import fs from 'node:fs';
import path from 'node:path';
import { headOf, lastTurnCall } from '../../core/journal/selectors.ts';
import { isRuntimeFile } from '../../core/services/names.ts';
import { isInside } from '../../core/shared/paths.ts';
import { formatList } from '../../core/shared/text.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import { currentTree } from '../../workspace/worktrees/contents.ts';
import {
  type FileContent,
  hashOf,
  readContents,
  restoreTracked,
  writeContents,
} from '../../workspace/worktrees/service-files.ts';
import { clearIndexLock, listDirtyFiles } from '../../workspace/worktrees/worktree.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { withServices } from './use.ts';

/** What a start leaves in a file that it changes, makes or removes. */
interface Write extends FileContent {
  isNew: boolean;
}

/** Call this after a turn, before its work is captured. */
export async function regenerateFiles(step: StepContext, prepared: PreparedWorktree): Promise<void> {
  const { context } = step;
  const { services: plan, repository, journal } = context;
  const { worktree } = prepared;
  if (!plan || !fs.existsSync(worktree.root)) return;
  clearIndexLock(worktree);
  // Once the work is staged, no start can take it for a service's, and whatever a start does to it can be undone.
  const tree = await currentTree(worktree);
  if (tree === headOf(journal.state).tree) return;

  const changes = await changesBetween(repository, journal.state.spec.origin.tree, tree);
  const earlier = new Map(Object.entries(plan.generated()));
  const firstWrites = plan.firstWrites() ?? [];
  const isAgents = (file: string): boolean =>
    changes.some((change) => change.path === file) &&
    !readContents(worktree, [file]).some(({ content }) => earlier.get(file)?.includes(hashOf(content)));
  const isData = (file: string): boolean => isRuntimeFile(file) || plan.paths().some((own) => isInside(file, own));
  const generated = ofGenerators(
    (await writesOfStart(step, prepared, [])).filter(
      ({ file }) => !firstWrites.includes(file) && !isAgents(file) && !isData(file),
    ),
  );
  if (generated.length === 0) return;

  // A file that a second start changes again, as one with a time in it, is no product of the change.
  const made = generated.filter(({ isNew }) => isNew).map(({ file }) => file);
  await writeContents(worktree, generated);
  const again = new Map(
    (await writesOfStart(step, prepared, made)).map(({ file, content }) => [file, hashOf(content)]),
  );
  const settled = ofGenerators(generated.filter(({ file, content }) => again.get(file) === hashOf(content)));
  await writeContents(worktree, [...made.map((file) => ({ file })), ...settled]);
  if (settled.length === 0) return;
  for (const { file, content } of settled) earlier.set(file, [...(earlier.get(file) ?? []), hashOf(content)]);
  plan.rememberGenerated(Object.fromEntries(earlier));
  warn(
    context,
    `The change includes what the services generate from it: ${formatList(
      settled.map(({ file }) => file),
      10,
    )}.`,
  );
}

/** A new or a removed file counts only beside a tracked one that is rewritten, as a model's file is beside their index. */
function ofGenerators(writes: readonly Write[]): Write[] {
  const folders = writes.filter(({ isNew, content }) => !isNew && content).map(({ file }) => path.posix.dirname(file));
  return writes.filter(({ file }) => folders.some((folder) => folder === '.' || isInside(file, folder)));
}

/** The files that differ from the staged ones once the services are up. Afterwards the tracked ones are as staged. */
async function writesOfStart(
  step: StepContext,
  prepared: PreparedWorktree,
  untracked: readonly string[],
): Promise<Write[]> {
  const { worktree } = prepared;
  const log = `turn-${lastTurnCall(step.context.journal.state)?.turn ?? 0}-generate`;
  const writes = await withServices(step, prepared, { by: 'checks', log, quiet: true }, async (services) => {
    if (!services || services.failure) return [];
    const made = [...services.madeFiles, ...untracked];
    const { modified } = await listDirtyFiles(worktree);
    return readContents(worktree, [...modified, ...made]).map((each) => ({ ...each, isNew: made.includes(each.file) }));
  });
  await restoreTracked(worktree, (await listDirtyFiles(worktree)).modified);
  return writes;
}
