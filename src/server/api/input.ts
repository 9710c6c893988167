// Requests are checked as files and flags are, with the same schemas and the same messages.
import type { Context } from 'hono';
import { byKey, validateAs } from '../../config/validate.ts';
import { isTable, scalar, type Value } from '../../config/values.ts';
import { InputError } from '../../core/errors.ts';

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

export async function objectIn(http: Context): Promise<Record<string, unknown>> {
  const text = await http.req.text();
  try {
    const value: unknown = JSON.parse(text.replace(/^\uFEFF/, '') || '{}');
    if (isTable(value)) return value;
  } catch {
    // Said below.
  }
  throw new InputError('The body must be a JSON object.');
}

export async function bodyOf<Keys>(http: Context, schema: Value<Keys>): Promise<Keys> {
  return validateAs(schema, await objectIn(http), byKey);
}
