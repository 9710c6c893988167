// Keys that only describe a file, as editors, site generators and other tools write them. They change nothing.
//
// This is a list, because any other unknown key may be a limit that the user expects pawl to keep.
import * as z from 'zod/mini';
import { isTable, plainKey, type Validator } from './values.ts';

export const NOTE_KEYS: readonly string[] = `
  description title name summary id slug feature project type category categories tags labels keywords aliases
  author authors owner assignee status version date created createdAt updated updatedAt lastUpdated modified
  license notes metadata`
  .trim()
  .split(/\s+/);

/** A key that `schema` knows stays. So does one that may be meant for such a key, as `owner` is for a loop's `owners`. */
export function withoutNotes(input: unknown, schema: Validator<unknown>): unknown {
  if (!isTable(input) || !(schema instanceof z.ZodMiniObject)) return input;
  const isNote = (key: string): boolean =>
    key.startsWith('x-') ||
    (NOTE_KEYS.some((note) => plainKey(note) === plainKey(key)) &&
      !(key in schema.shape) &&
      !(`${key}s` in schema.shape));
  return Object.fromEntries(Object.entries(input).filter(([key]) => !isNote(key)));
}
