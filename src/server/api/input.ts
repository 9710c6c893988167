// Requests are checked as files and flags are, with the same schemas and the same messages.
import type { Context } from 'hono';
import { table, unknownKey } from '../../config/parse/table.ts';
import { byKey, requireShallow, validateAs } from '../../config/parse/validate.ts';
import { isTable, scalar, type Value } from '../../config/parse/values.ts';
import { InputError } from '../../core/shared/errors.ts';

export const wholeNumber = (most: number = Number.MAX_SAFE_INTEGER): Value<number> =>
  scalar(most === Number.MAX_SAFE_INTEGER ? 'a whole number' : `a whole number up to ${most}`, (written) =>
    /^\d+$/.test(written) && +written <= most ? +written : undefined,
  );

/** The parameters of the query that have a value. */
export function givenIn(http: Context): Record<string, string> {
  return Object.fromEntries(Object.entries(http.req.query()).filter(([, value]) => value));
}

export function queryOf<Keys>(http: Context, schema: Value<Keys>): Keys {
  return validateAs(schema, givenIn(http), byKey);
}

/** The body of a POST, which takes nothing in its query. */
export async function objectIn(http: Context): Promise<Record<string, unknown>> {
  const [parameter] = Object.keys(givenIn(http));
  if (parameter !== undefined) throw new InputError(`The query: ${unknownKey(parameter, [])}`);
  const value = parsed(await http.req.text());
  if (!isTable(value)) throw new InputError('The body must be a JSON object.');
  requireShallow(value, byKey);
  return value;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, '') || '{}');
  } catch {
    return undefined;
  }
}

/** For a POST that takes no keys. */
export async function requireNoKeys(http: Context): Promise<void> {
  await bodyOf(http, table({}));
}

export async function bodyOf<Keys>(http: Context, schema: Value<Keys>): Promise<Keys> {
  return validateAs(schema, await objectIn(http), byKey);
}
