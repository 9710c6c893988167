/** `JSON.parse` accepts any depth, but recursive code such as `JSON.stringify` then overflows the stack. */
export const MAX_LEVELS = 100;

/** The end of an error message. The caller puts the name of the value before it. */
export const TOO_DEEP = `is nested deeper than ${MAX_LEVELS} levels, which is the limit`;

export function isTooDeep(value: unknown, levelsLeft: number = MAX_LEVELS): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}
