// The revision of a failure on one branch. A spell of red lasts until the workflows that have it are green again.

const AGAIN = 'again';

/** `rerun` says that no failed run is left to be re-run. */
export function redStreakOf(reds: readonly { workflow: number; lastGreen?: number }[], rerun: boolean): string {
  const parts = reds.map(({ workflow, lastGreen = 0 }) => `${workflow}-after-${lastGreen}`);
  return [...[...new Set(parts)].sort(), ...(rerun ? [AGAIN] : [])].join('+');
}

/** Workflows join and leave a spell as they run, so one in common is enough. */
export function isSameRedStreak(one: string, other: string): boolean {
  return one.split('+').some((part) => part !== AGAIN && other.split('+').includes(part));
}

/** A re-run that fails too is news within a spell. */
export function isSameTry(one: string, other: string): boolean {
  return isSameRedStreak(one, other) && one.endsWith(AGAIN) === other.endsWith(AGAIN);
}
