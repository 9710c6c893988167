// Validators for the values in users' files and flags. Each accepts the forms that people write. Its error message says
// what was expected and what was found.
import * as z from 'zod/mini';
import { oneLine } from '../../core/shared/text.ts';
import { parseCount, parseDollars, parseDuration } from '../../core/shared/units.ts';
import { LIMITS } from '../goal/input.ts';

const MAX_DURATION_MS = 366 * 86_400_000;

/** Describes a wrong value, to follow "found" in an error message. */
export function describeFound(input: unknown): string {
  if (typeof input === 'string') return input.trim() === '' ? 'nothing' : `"${oneLine(input, 80)}"`;
  if (Array.isArray(input)) return 'a list';
  if (typeof input !== 'object' || input === null) return String(input ?? 'nothing');
  return `the key "${oneLine(Object.keys(input)[0] ?? '', 60)}". If that is text with a colon in it, put it in quotes`;
}

/** A validator that turns any input into an `Output`, or reports issues. */
export type Validator<Output> = z.ZodMiniType<Output, unknown>;

/** A value that is written as text, a number or a boolean. `parse` gets it as text, and returns undefined to refuse it. */
export function scalar<Output>(
  expected: string,
  parse: (text: string) => Output | undefined,
  limit: number = LIMITS.value,
): Validator<Output> {
  const mismatch = (input: unknown): string => `expected ${expected}, found ${describeFound(input)}`;
  const written = z.union([z.string(), z.number(), z.boolean()], { error: ({ input }) => mismatch(input) });
  return z.pipe(
    written,
    z.transform((input, context) => {
      const text = String(input).trim();
      if (text.length > limit) {
        const message = `it has ${text.length} characters, and the limit is ${limit}`;
        context.issues.push({ code: 'custom', message, input });
        return z.NEVER;
      }
      const value = text === '' || text.includes('\0') ? undefined : parse(text);
      if (value === undefined) context.issues.push({ code: 'custom', message: mismatch(input), input });
      return value as Output;
    }),
  );
}

export function text(expected: string, limit?: number): Validator<string> {
  return scalar(expected, (written) => written, limit);
}

export const command = (): Validator<string> => text('a command');

/** A comma and a space, outside braces, show that someone meant a list. As one glob, that would match nothing. */
export const globs = (): Validator<string[]> =>
  listOf(
    refined(text('a glob, such as src/**'), (glob, refuse) =>
      /,\s/.test(glob.replace(/\{.*\}/, ''))
        ? refuse(
            `"${oneLine(glob, 80)}" looks like several globs. Give each by itself, and write a comma in a name as [,]`,
          )
        : glob,
    ),
  );

export function oneOf<const Word extends string>(...words: Word[]): Validator<Word> {
  const value = scalar(words.join(' or '), (written) => words.find((word) => word === written.toLowerCase()));
  return described(value, undefined, { enum: words });
}

function positive(value: number | undefined, max = Number.MAX_SAFE_INTEGER): number | undefined {
  return value !== undefined && value > 0 && value <= max ? value : undefined;
}

export const duration = (): Validator<number> =>
  scalar('a duration with its unit, such as 90s, 30m or 1.5h, of at most a year', (written) =>
    positive(parseDuration(written), MAX_DURATION_MS),
  );

export const amount = (example: string): Validator<number> =>
  scalar(`a whole number above 0, such as ${example}`, (written) => positive(parseCount(written)));

export const upTo = (min: number, max: number): Validator<number> =>
  scalar(`a whole number from ${min} to ${max}`, (written) => {
    const number = Number(written);
    return /^\d+$/.test(written) && number >= min && number <= max ? number : undefined;
  });

export const dollars = (): Validator<number> =>
  scalar('dollars above 0, such as 5 or $2.50', (written) => positive(parseDollars(written)));

export const yesOrNo = (): Validator<boolean> =>
  scalar('true or false', (written) => {
    if (/^(true|yes|on)$/i.test(written)) return true;
    if (/^(false|no|off)$/i.test(written)) return false;
    return undefined;
  });

/**
 * A value that may be written in several shapes. `pickShape` returns the index of the shape to validate the input as.
 * A zod union would report the errors of every shape.
 */
export function either<Output>(
  shapes: readonly Validator<Output>[],
  pickShape: (input: unknown) => number,
): Validator<Output> {
  const value = z.pipe(
    z.unknown(),
    z.transform((input, context) => {
      const result = (shapes[pickShape(input)] as Validator<Output>).safeParse(input, { reportInput: true });
      // The issues become `custom` ones, because zod would continue after an unknown key, although there is no value.
      for (const issue of result.error?.issues ?? [])
        context.issues.push({ code: 'custom', message: issue.message, input, path: issuePath(issue) });
      return result.data as Output;
    }),
  );
  return described(value, undefined, { anyOf: shapes.map(lazyJsonSchema) });
}

/** A value that is written either as a table or in a short form. */
export function tableOr<Output>(asTable: Validator<Output>, shortForm: Validator<Output>): Validator<Output> {
  return either([asTable, shortForm], (input) => (isTable(input) ? 0 : 1));
}

/** A value that is written either as a yes or no, or in another form. */
export function yesOrNoOr<Output>(other: Validator<Output>): Validator<boolean | Output> {
  const answer = yesOrNo();
  return either<boolean | Output>([answer, other], (input) => (answer.safeParse(input).success ? 0 : 1));
}

/** The path of an issue. For an unknown key, that is the path of the key itself, where zod gives that of its table. */
export function issuePath(issue: z.core.$ZodIssue): PropertyKey[] {
  return issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
}

/** Converts a validated value. `convert` calls `refuse` to report an error in the value, or in one of its keys. */
export function refined<Input, Output>(
  value: Validator<Input>,
  convert: (input: Input, refuse: (message: string, key?: string) => never) => Output,
): Validator<Output> {
  return z.pipe(
    value,
    z.transform((input: Input, context) =>
      convert(input, (message, key) => {
        context.issues.push({ code: 'custom', message, input, path: key ? [key] : [] });
        return z.NEVER;
      }),
    ),
  );
}

/** A list. A single value is accepted as a list of one. */
export function listOf<Item>(item: Validator<Item>): Validator<Item[]> {
  const several = z
    .array(item)
    .check(z.maxLength(LIMITS.list, `it has more than ${LIMITS.list} entries, which is the limit`));
  const one = refined(item, (value) => [value]);
  return either([several, one], (input) => (Array.isArray(input) ? 0 : 1));
}

export function isTable(input: unknown): input is Record<string, unknown> {
  return typeof input === 'object' && input !== null && !Array.isArray(input);
}

/** Adds a description, and any `more` keywords, to the value's JSON Schema. */
export function described<Schema extends z.ZodMiniType>(
  schema: Schema,
  description?: string,
  more: object = {},
): Schema {
  z.globalRegistry.add(schema, { ...z.globalRegistry.get(schema), ...(description && { description }), ...more });
  return schema;
}

/** The JSON Schema is built only when it is serialized, so that commands do not spend time on it. */
function lazyJsonSchema(schema: z.ZodMiniType): { toJSON(): object } {
  return { toJSON: (): object => ({ ...toJsonSchema(schema), $schema: undefined }) };
}

export function toJsonSchema(schema: z.ZodMiniType): object {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
}

export const variableName = (): Validator<string> =>
  scalar(
    'the name of a variable, such as HOOK_SECRET, and not its value',
    (name) => /^\$?([A-Za-z_]\w*)$/.exec(name)?.[1],
  );

/** A key in lower case with nothing between its words, so that `createdAt` and `created_at` are the same. */
export function plainKey(key: string): string {
  return key.toLowerCase().replace(/[ _-]/g, '');
}
