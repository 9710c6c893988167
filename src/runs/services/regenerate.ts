// Brings into the change the tracked files that the services generate from it, such as Rails' schema.rb. The checks meet
// them as they are generated, so the change must hold them in that form.
import fs from 'node:fs';
import path from 'node:path';
import { headOf, lastTurnCall } from '../../core/journal/selectors.ts';
import { isRuntimeFile } from '../../core/services/names.ts';
import { isInside } from '../../core/shared/paths.ts';
import { formatList } from '../../core/shared/text.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import { currentTree } from '../../workspace/worktrees/contents.ts';
import { hashOf, readContents, restoreTracked } from '../../workspace/worktrees/service-files.ts';
import { clearIndexLock, listDirtyFiles } from '../../workspace/worktrees/worktree.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { withServices } from './use.ts';

/** Call this after a turn, before its work is captured. */
export async function regenerateFiles(step: StepContext, prepared: PreparedWorktree): Promise<void> {
  const { context } = step;
  const { services: plan, repository, journal } = context;
  const { worktree } = prepared;
  if (!plan || !fs.existsSync(worktree.root)) return;
  const head = headOf(journal.state);
  clearIndexLock(worktree);
  // Once the work is staged, no start can take it for a service's, and whatever a start does to it can be undone.
  const edits = await changesBetween(repository, head.tree, await currentTree(worktree));
  if (edits.length === 0) return;

  const isIn = (changes: readonly { path: string }[], file: string): boolean =>
    changes.some((change) => change.path === file);
  const isData = (file: string): boolean => isRuntimeFile(file) || plan.paths().some((own) => isInside(file, own));
  const followsChange = ([file, content]: [string, Buffer]): boolean =>
    isIn(head.changes, file) || plan.firstRewrites()?.[file] !== hashOf(content);
  const generated = (await rewrittenByStart(step, prepared))
    .filter(([file]) => !isIn(edits, file) && !isData(file))
    .filter(followsChange);
  if (generated.length === 0) return;

  // A file that a second start changes again, as one with a time in it, is no product of the change.
  const write = (files: readonly [string, Buffer][]): void => {
    for (const [file, content] of files) fs.writeFileSync(path.join(worktree.root, file), content);
  };
  write(generated);
  const again = new Map(await rewrittenByStart(step, prepared));
  const settled = generated.filter(([file, content]) => again.get(file)?.equals(content));
  write(settled);
  const names = formatList(settled.map(([file]) => file));
  if (settled.length > 0) warn(context, `The change includes what the services generate from it: ${names}.`);
}

/** The tracked files that differ from the staged ones once the services are up. Afterwards they are as staged. */
async function rewrittenByStart(step: StepContext, prepared: PreparedWorktree): Promise<[string, Buffer][]> {
  const { worktree } = prepared;
  const log = `turn-${lastTurnCall(step.context.journal.state)?.turn ?? 0}-generate`;
  const rewritten = await withServices(step, prepared, { by: 'checks', log }, async (services) =>
    services?.failure ? [] : readContents(worktree, (await listDirtyFiles(worktree)).modified),
  );
  await restoreTracked(worktree, (await listDirtyFiles(worktree)).modified);
  return rewritten;
}
