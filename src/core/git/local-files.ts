// Decides which of a checkout's uncommitted files stay out of the commit that a run starts from.

import type { LocalFiles } from '../goal/goal.ts';
import { bestOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { formatList } from '../shared/text.ts';
import { formatBytes } from '../shared/units.ts';

/** A file that a person wrote is almost never larger than this. */
const FILE_BYTES = 1_000_000;
const ALL_BYTES = 20_000_000;

/**
 * The untracked files to leave out: each file over `FILE_BYTES`, and then the largest others until the rest fits in
 * `ALL_BYTES`.
 */
export function tooLargeToCommit(files: readonly { path: string; bytes: number }[]): string[] {
  let sum = 0;
  return files
    .toSorted((a, b) => a.bytes - b.bytes)
    .filter(({ bytes }) => {
      sum += bytes;
      return bytes > FILE_BYTES || sum > ALL_BYTES;
    })
    .map(({ path }) => path);
}

/** Tells the user, at the start of a run, which files were left out. A fleet's workers get none of those files. */
export function localFileWarnings({ large, secret }: LocalFiles, toWorkers: boolean): string[] {
  const consequence = toWorkers ? 'the workers do not get them' : 'the worktree gets copies';
  const warnings: string[] = [];
  if (secret.length > 0) {
    const paths = secret.map(({ path }) => path);
    warnings.push(
      `Uncommitted files that may hold a secret stay out of git, and ${consequence}: ${formatList(paths, 10)}.`,
    );
  }
  if (large.length > 0) {
    const limits = `over ${formatBytes(FILE_BYTES)} each, or ${formatBytes(ALL_BYTES)} together`;
    warnings.push(
      `Large untracked files (${limits}) stay out of git, and ${consequence}: ${formatList(large, 10)}. If the run is to change one, git add it.`,
    );
  }
  return warnings;
}

/** Whether the run's result changes one of the uncommitted files that may hold a secret. */
export function touchesOverlay(state: RunState): boolean {
  const overlaid = new Set(state.spec.origin.localFiles?.secret.map(({ path }) => path));
  return bestOf(state).changes.some(({ path }) => overlaid.has(path));
}
