// Finds the conflicts of a rebase that a tree still has.

import { keepsSeparator } from '../../core/git/conflicts.ts';
import type { RunState } from '../../core/journal/state.ts';
import { changesBetween, filesWithText, readVersions } from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';

export async function findUnresolved(
  repository: Repository,
  state: RunState,
  tree: string,
): Promise<string[] | undefined> {
  const { conflicts = [], markers = [], work } = state.rebase.current ?? {};
  if (!work || conflicts.length === 0) return undefined;
  const [marked, touched] = await Promise.all([
    filesWithText(repository, tree, markers),
    changesBetween(repository, work.tree, tree),
  ]);
  const edited = touched.filter(({ path }) => conflicts.some((each) => each.path === path && each.hasMarkers));
  const versions = await readVersions(repository, work.tree, edited);
  const halfDone = versions.filter(({ before, after }) => keepsSeparator(before, after));
  // Git has picked one side of such a file. Only a verifier can tell whether an agent that left it so has looked.
  const unseen = conflicts.filter(
    ({ path, hasMarkers }) =>
      !hasMarkers && state.spec.goal.verifier === null && !touched.some((each) => each.path === path),
  );
  const files = new Set([...marked, ...[...halfDone, ...unseen].map(({ path }) => path)]);
  return files.size > 0 ? [...files] : undefined;
}
