// Brings into the change the files that the services generate from it, such as Rails' schema.rb. The checks meet them as
// they are generated, so the change must hold them in that form.

import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { headOf, lastTurnCall } from '../../core/journal/selectors.ts';
import { isRuntimeFile } from '../../core/services/names.ts';
import { isInside } from '../../core/shared/paths.ts';
import { formatList } from '../../core/shared/text.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import { currentTree } from '../../workspace/worktrees/contents.ts';
import {
  type FileContent,
  readContents,
  restoreTracked,
  writeContents,
} from '../../workspace/worktrees/service-files.ts';
import { clearIndexLock, listDirtyFiles } from '../../workspace/worktrees/worktree.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { PATHS_NAMED } from './files.ts';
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
  const changes = await changesBetween(repository, headOf(journal.state).tree, await currentTree(worktree));
  const edited = changes.map((change) => change.path);
  if (edited.length === 0) return;

  const isData = (file: string): boolean => isRuntimeFile(file) || plan.paths().some((own) => isInside(file, own));
  const writes = (await writesOfStart(step, prepared, [])).filter(({ file }) => !isData(file));
  const contested = [
    ...plan.contested().filter((file) => !edited.includes(file)),
    ...pathsOf(writes).filter((file) => edited.includes(file)),
  ];
  plan.rememberContested(contested);
  const mustStay = [...contested, ...(plan.firstWrites() ?? [])];
  const generated = pathsOf(
    await keepSettled(step, prepared, ofGenerators(writes.filter(({ file }) => !mustStay.includes(file)))),
  );
  const putBack = pathsOf(writes.filter(({ file, isNew }) => !isNew && !generated.includes(file)));
  if (generated.length > 0)
    warn(context, `The change includes what the services generate from it: ${formatList(generated, PATHS_NAMED)}.`);
  if (putBack.length > 0)
    warn(
      context,
      `The services rewrite ${formatList(putBack, PATHS_NAMED)} before the checks run. What they write is not in the change.`,
    );
}

/** Writes the files, but for those that a second start changes again, as one with a time in it. Returns what it wrote. */
async function keepSettled(step: StepContext, prepared: PreparedWorktree, writes: readonly Write[]): Promise<Write[]> {
  if (writes.length === 0) return [];
  const made = pathsOf(writes.filter(({ isNew }) => isNew));
  await writeContents(prepared.worktree, writes);
  const again = await writesOfStart(step, prepared, made);
  const isSame = (first: Write): boolean =>
    again.some(({ file, content }) => file === first.file && isDeepStrictEqual(content, first.content));
  const settled = ofGenerators(writes.filter(isSame));
  await writeContents(prepared.worktree, [...made.map((file) => ({ file })), ...settled]);
  return settled;
}

function pathsOf(writes: readonly Write[]): string[] {
  return writes.map(({ file }) => file);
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
