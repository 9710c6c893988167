import { InputError } from '../../core/shared/errors.ts';
import { isTooDeep, TOO_DEEP } from '../../core/shared/nesting.ts';
import { goalSchema, type Layer } from '../goal/schema.ts';
import { issuePath, isTable, type Validator } from './values.ts';

export type KeyPath = readonly PropertyKey[];

/** Names a key in an error message, in the way that the user gave it: by file and line, or by flag. */
export type Locate = (path: KeyPath) => string;

export function locateByKey(path: KeyPath): string {
  return path.filter((key) => typeof key === 'string').join('.') || 'the goal';
}

const PROBLEMS_SHOWN = 5;

/** Validates the keys of a goal. */
export function validateGoal(input: unknown, locate: Locate = locateByKey): Layer {
  return validateAs(goalSchema, input, locate);
}

/** Throws an `InputError` that lists the first problems, if there are any. */
export function validateAs<Keys>(schema: Validator<Keys>, input: unknown, locate: Locate): Keys {
  requireShallow(input, locate);
  const result = schema.safeParse(withoutBlanks(input) ?? {}, { reportInput: true });
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => {
    const sentence = /[.?]$/.test(issue.message) ? issue.message : `${issue.message}.`;
    return `${locate(issuePath(issue))}: ${sentence}`;
  });
  throw new InputError([...new Set(problems)].slice(0, PROBLEMS_SHOWN).join('\n'));
}

/** Refuses input that is nested so deeply that reading it could overflow the stack. */
export function requireShallow(input: unknown, locate: Locate): void {
  if (!isTooDeep(input)) return;
  const [key = ''] = Object.entries(Object(input)).find(([, value]) => isTooDeep([value])) ?? [];
  throw new InputError(`${locate([key])}: it ${TOO_DEEP}.`);
}

/** Drops keys that have no value, and empty entries of lists. They count as not given. */
function withoutBlanks(input: unknown): unknown {
  if (Array.isArray(input)) return input.filter((item) => item !== null).map(withoutBlanks);
  if (!isTable(input)) return input;
  const given = Object.entries(input).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [key, withoutBlanks(value)]));
}
