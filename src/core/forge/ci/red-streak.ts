// The revision of a failure on one branch. A red streak lasts until the failing workflows are green again.

const AGAIN = 'again';

/** `rerun` means that every failed workflow run has been re-run already. */
export function redStreakRevision(reds: readonly { workflow: number; lastGreen?: number }[], rerun: boolean): string {
  const parts = reds.map(({ workflow, lastGreen = 0 }) => `${workflow}-after-${lastGreen}`);
  return [...[...new Set(parts)].sort(), ...(rerun ? [AGAIN] : [])].join('+');
}

/** Workflows join and leave a red streak as they run, so one workflow in common is enough. */
export function isSameRedStreak(one: string, other: string): boolean {
  return one.split('+').some((part) => part !== AGAIN && other.split('+').includes(part));
}

/** Within one red streak, a re-run that also fails counts as a new try. */
export function isSameTry(one: string, other: string): boolean {
  return isSameRedStreak(one, other) && one.endsWith(AGAIN) === other.endsWith(AGAIN);
}
