/** `JSON.parse` takes any depth, and what walks its result afterwards, `JSON.stringify` too, runs out of stack. */
export const MOST_LEVELS = 100;

/** To follow the name of what is too deep. */
export const TOO_DEEP = `is nested deeper than ${MOST_LEVELS} levels, which is the limit`;

export function isTooDeep(value: unknown, levelsLeft: number = MOST_LEVELS): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}
