// Reads a field of a task under any of its usual names. The names are as `plainKey` gives them, and the first that is
// there is used.
import { plainKey } from '../parse/values.ts';

export type Table = Record<string, unknown>;

export const TITLE_KEYS: readonly string[] = ['title', 'name', 'feature', 'story', 'task', 'summary', 'description'];
export const DONE_KEYS: readonly string[] = ['passes', 'passed', 'passing', 'done', 'complete', 'completed', 'status'];

export function valueAt(table: Table, keys: readonly string[]): unknown {
  const given = Object.entries(table).filter(([, value]) => value !== null && value !== '');
  return keys.flatMap((key) => given.filter(([name]) => plainKey(name) === key))[0]?.[1];
}

/** The first of these keys' values that is text, a number or a boolean. */
export function wordsAt(table: Table, keys: readonly string[]): string {
  const found = keys.map((key) => valueAt(table, [key])).find((value) => /^(string|number|boolean)/.test(typeof value));
  return String(found ?? '').trim();
}
