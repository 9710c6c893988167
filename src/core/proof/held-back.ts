// Work that may add a secret is held back: it stays with pawl, out of the user's repository, until a person approves it.

import type { Checkpoint } from '../journal/checkpoint.ts';
import { becomesBest } from '../journal/checkpoint.ts';
import { bestOf, factsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { formatList } from '../shared/text.ts';
import { formatBytes } from '../shared/units.ts';

/** Larger files are not scanned. GitHub warns about files of this size too. */
export const SCANNED_BYTES = 50_000_000;

/** The values of `Secret.rule` for findings about a whole file. */
export const UNSCANNED = 'too large to scan';
export const UNENCRYPTED = 'not encrypted';

export function isHeldBack(state: RunState, snapshot: { tree: string }): boolean {
  const { secrets = [], waived = [] } = factsOf(state, snapshot);
  return secrets.length > 0 && !waived.includes('secret');
}

/** Where the run's branch points: at the best checkpoint, or if that is held back, at the best one before it. */
export function branchTip(state: RunState): Checkpoint {
  const best = bestOf(state);
  if (!isHeldBack(state, best)) return best;
  const earlier = state.work.checkpoints
    .slice(0, state.work.best)
    .findLast((each) => becomesBest(each.judgement) && !isHeldBack(state, each));
  return earlier ?? (state.work.checkpoints[0] as Checkpoint);
}

/** Empty if the scan found nothing. */
export function describeSecrets(state: RunState, snapshot: { tree: string }): string {
  const { secrets = [] } = factsOf(state, snapshot);
  const paths = (wanted: string): string[] => secrets.filter(({ rule }) => rule === wanted).map(({ path }) => path);
  const places = secrets
    .filter(({ rule }) => rule !== UNSCANNED && rule !== UNENCRYPTED)
    .map(({ path, line }) => `${path}:${line}`);
  const sentence = (items: string[], words: (list: string) => string): string[] =>
    items.length > 0 ? [words(formatList(items, 10))] : [];
  return [
    ...sentence([...new Set(places)], (list) => `The change seems to add a secret at ${list}.`),
    ...sentence(paths(UNENCRYPTED), (list) => `The change has ${list} in plain text, which git-crypt should encrypt.`),
    ...sentence(
      paths(UNSCANNED),
      (list) => `The change has ${list} at over ${formatBytes(SCANNED_BYTES)}, which is too large to scan for secrets.`,
    ),
  ].join(' ');
}

/** The sentence that an ending adds when the best work is held back. */
export function heldBackNote(state: RunState, asked: boolean): string | undefined {
  const best = bestOf(state);
  if (!isHeldBack(state, best)) return undefined;
  return asked
    ? 'It stays out of your repository until you approve.'
    : `${describeSecrets(state, best)} So it is not on the branch, nor in your repository. To read it: pawl diff ${state.id}`;
}
