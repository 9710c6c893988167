// The kinds of value in a goal. Each takes what people write, and says what it expected when it cannot.
import * as z from 'zod/mini';
import { oneLine } from '../../core/shared/text.ts';
import { parseCount, parseDollars, parseDuration } from '../../core/shared/units.ts';
import { LIMITS } from '../goal/input.ts';

const LONGEST_MS = 366 * 86_400_000;

export function found(input: unknown): string {
  if (typeof input === 'string') return input.trim() === '' ? 'nothing' : `"${oneLine(input, 80)}"`;
  if (Array.isArray(input)) return 'a list';
  if (typeof input !== 'object' || input === null) return String(input ?? 'nothing');
  return `the key "${oneLine(Object.keys(input)[0] ?? '', 60)}". If that is text with a colon in it, put it in quotes`;
}

export type Value<Output> = z.ZodMiniType<Output, unknown>;

/** A value that is written as a word, a number or a yes or no, and read by `parse`. */
export function scalar<Output>(
  expected: string,
  parse: (text: string) => Output | undefined,
  limit: number = LIMITS.value,
): Value<Output> {
  const complaint = (input: unknown): string => `expected ${expected}, found ${found(input)}`;
  const written = z.union([z.string(), z.number(), z.boolean()], { error: ({ input }) => complaint(input) });
  return z.pipe(
    written,
    z.transform((input, context) => {
      const text = String(input).trim();
      const value = text === '' || text.length > limit || text.includes('\0') ? undefined : parse(text);
      const message =
        text.length > limit ? `it has ${text.length} characters, and the limit is ${limit}` : complaint(input);
      if (value === undefined) context.issues.push({ code: 'custom', message, input });
      return value as Output;
    }),
  );
}

export function text(expected: string, limit?: number): Value<string> {
  return scalar(expected, (written) => written, limit);
}

export function oneOf<const Word extends string>(...words: Word[]): Value<Word> {
  const value = scalar(words.join(' or '), (written) => words.find((word) => word === written.toLowerCase()));
  return described(value, undefined, { enum: words });
}

function within(value: number | undefined, most = Number.MAX_SAFE_INTEGER): number | undefined {
  return value !== undefined && value > 0 && value <= most ? value : undefined;
}

export const duration = (): Value<number> =>
  scalar('a duration with its unit, such as 90s, 30m or 1.5h, of at most a year', (written) =>
    within(parseDuration(written), LONGEST_MS),
  );

export const amount = (example: string): Value<number> =>
  scalar(`a whole number above 0, such as ${example}`, (written) => within(parseCount(written)));

export const dollars = (): Value<number> =>
  scalar('dollars above 0, such as 5 or $2.50', (written) => within(parseDollars(written)));

export const yesOrNo = (): Value<boolean> =>
  scalar('true or false', (written) =>
    [true, false].find((_, at) => [/^(true|yes|on)$/i, /^(false|no|off)$/i][at]?.test(written)),
  );

/** A value that may be written in several shapes. `shape` picks the one to read it as, so that errors stay precise. */
export function either<Output>(shapes: readonly Value<Output>[], shape: (input: unknown) => number): Value<Output> {
  const value = z.pipe(
    z.unknown(),
    z.transform((input, context) => {
      const result = (shapes[shape(input)] as Value<Output>).safeParse(input, { reportInput: true });
      // zod goes on after an unknown key, and here there is no value to go on with.
      for (const issue of result.error?.issues ?? [])
        context.issues.push({ code: 'custom', message: issue.message, input, path: pathOf(issue) });
      return result.data as Output;
    }),
  );
  return described(value, undefined, { anyOf: shapes.map(jsonSchemaOf) });
}

/** An unknown key's own, and not that of its table. */
export function pathOf(issue: z.core.$ZodIssue): PropertyKey[] {
  return issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
}

/** Makes a value of what was read. `refuse` says what is wrong with it, or with one of its keys. */
export function refined<Input, Output>(
  value: Value<Input>,
  make: (input: Input, refuse: (message: string, key?: string) => never) => Output,
): Value<Output> {
  return z.pipe(
    value,
    z.transform((input: Input, context) =>
      make(input, (message, key) => {
        context.issues.push({ code: 'custom', message, input, path: key ? [key] : [] });
        return z.NEVER;
      }),
    ),
  );
}

export function listOf<Item>(item: Value<Item>): Value<Item[]> {
  const several = z
    .array(item)
    .check(z.maxLength(LIMITS.list, `it has more than ${LIMITS.list} entries, which is the limit`));
  const one = z.pipe(
    item,
    z.transform((value) => [value]),
  );
  return either([several, one], (input) => (Array.isArray(input) ? 0 : 1));
}

export function isTable(input: unknown): input is Record<string, unknown> {
  return typeof input === 'object' && input !== null && !Array.isArray(input);
}

/** Adds to the value's JSON Schema. */
export function described<Schema extends z.ZodMiniType>(
  schema: Schema,
  description?: string,
  more: object = {},
): Schema {
  z.globalRegistry.add(schema, { ...z.globalRegistry.get(schema), ...(description && { description }), ...more });
  return schema;
}

/** Made only when the schema is written out, so that no command pays for it. */
function jsonSchemaOf(schema: z.ZodMiniType): { toJSON(): object } {
  return { toJSON: (): object => ({ ...toJsonSchema(schema), $schema: undefined }) };
}

export function toJsonSchema(schema: z.ZodMiniType): object {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
}

export const variableName = (): Value<string> =>
  scalar(
    'the name of a variable, such as HOOK_SECRET, and not its value',
    (name) => /^\$?([A-Za-z_]\w*)$/.exec(name)?.[1],
  );
