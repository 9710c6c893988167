// Requests are validated with the same schemas as files and flags, and so get the same error messages.
import type { Context } from 'hono';
import { describeUnknownKey } from '../../config/parse/table.ts';
import { locateByKey, requireShallow, validateAs } from '../../config/parse/validate.ts';
import { isTable, scalar, type Validator } from '../../config/parse/values.ts';
import { InputError } from '../../core/shared/errors.ts';

export function wholeNumber(max: number = Number.MAX_SAFE_INTEGER): Validator<number> {
  const expected = max === Number.MAX_SAFE_INTEGER ? 'a whole number' : `a whole number up to ${max}`;
  return scalar(expected, (written) => (/^\d+$/.test(written) && Number(written) <= max ? Number(written) : undefined));
}

/** The parameters of the query that have a value. */
export function queryParameters(http: Context): Record<string, string> {
  return Object.fromEntries(Object.entries(http.req.query()).filter(([, value]) => value));
}

export function parseQuery<Keys>(http: Context, schema: Validator<Keys>): Keys {
  return validateAs(schema, queryParameters(http), locateByKey);
}

/** The JSON body of a POST. A POST takes no query parameters. */
export async function readJsonObject(http: Context): Promise<Record<string, unknown>> {
  const [parameter] = Object.keys(queryParameters(http));
  if (parameter !== undefined) throw new InputError(`The query: ${describeUnknownKey(parameter, [])}`);
  const value = parseJson(await http.req.text());
  if (!isTable(value)) throw new InputError('The body must be a JSON object.');
  requireShallow(value, locateByKey);
  return value;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, '') || '{}');
  } catch {
    return undefined;
  }
}

export async function parseBody<Keys>(http: Context, schema: Validator<Keys>): Promise<Keys> {
  return validateAs(schema, await readJsonObject(http), locateByKey);
}
