/**
 * Compared from left to right, and lower is better. The parts are: stages not passed, missing passes, newly passing
 * tests (negated), failing checks, other failures, and then those of the metrics.
 */
export type Score = readonly number[];

export function compareScores(a: Score, b: Score): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  return at === -1 ? 0 : (a[at] ?? 0) - (b[at] ?? 0);
}
