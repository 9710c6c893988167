// The validator of a table of keys, and its hints for an unknown key.
import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod/mini';
import { oneLine } from '../../core/shared/text.ts';
import { describeFound, type Validator } from './values.ts';

/** Words that people write in place of a key, with that key. Typos need no entry. */
const SYNONYMS: Record<string, string> = {
  goal: 'text',
  prompt: 'text',
  command: 'run',
  cmd: 'run',
  test: 'checks',
  tests: 'checks',
  model: 'agent',
  timeout: 'turnTimeout',
  limits: 'budget',
  include: 'allow',
  exclude: 'deny',
  skill: 'skills',
  trigger: 'on',
  triggers: 'on',
  schedule: 'on',
  interval: 'every',
  tz: 'timezone',
  secret: 'secretEnv',
  watch: 'files',
};
const TRIGGER_KEYS = ['every', 'cron', 'timezone', 'webhook', 'github'];

function guessKey(key: string, known: string[], budgetKeys: string[]): string | undefined {
  // People write `max_turns` or `budgetTurns` for `turns`. But "max" is part of `maxWait`, `maxWaiting` and `maxRuns`.
  const bare = key
    .toLowerCase()
    .replace(/[^a-z]/g, '')
    .replace(/^(max|budget)(?!wait(ing)?$|runs$)(?=.)/, '');
  if (known.includes(SYNONYMS[bare] ?? '')) return SYNONYMS[bare];
  if (known.includes('on') && TRIGGER_KEYS.includes(bare)) return `on.${bare}`;
  const candidates = [...known, ...budgetKeys];
  const lowerCased = candidates.map((candidate) => candidate.toLowerCase());
  // Two swapped letters count as two edits, so another key may be just as close.
  const sorted = (word: string): string => [...word].sort().join('');
  const nearest = lowerCased.find((each) => sorted(each) === sorted(bare)) ?? closest(bare, lowerCased);
  if (distance(bare, nearest) > Math.max(2, bare.length / 3)) return undefined;
  const meant = candidates[lowerCased.indexOf(nearest)] ?? nearest;
  return known.includes(meant) ? meant : `budget.${meant}`;
}

type Optional<Shape extends Record<string, z.ZodMiniType>> = { [Key in keyof Shape]?: z.output<Shape[Key]> };

/** A table of optional keys. An unknown key is refused, and the error names the key that was probably meant. */
export function table<Shape extends Record<string, z.ZodMiniType>>(shape: Shape): Validator<Optional<Shape>> {
  return z.partial(strictTable(shape)) as unknown as Validator<Optional<Shape>>;
}

/** Like `table`, but each key is required unless its own schema is optional. */
export function strictTable(shape: Record<string, z.ZodMiniType>): z.ZodMiniObject {
  const known = Object.keys(shape).filter((key) => key !== '$schema');
  const budgetKeys = shape.budget instanceof z.ZodMiniObject ? Object.keys(shape.budget.shape) : [];
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === 'unrecognized_keys'
      ? describeUnknownKey(issue.keys[0] ?? '', known, budgetKeys)
      : `expected keys such as ${known.slice(0, 3).join(', ')}, found ${describeFound(issue.input)}`;
  return z.strictObject(shape, { error }) as z.ZodMiniObject;
}

/** The error message for an unknown key. `budgetKeys` are suggested as `budget.KEY`. */
export function describeUnknownKey(key: string, known: string[], budgetKeys: string[] = []): string {
  const unknown = `unknown key "${oneLine(key, 60)}".`;
  if (known.length === 0) return `${unknown} No keys are accepted here.`;
  const meant = guessKey(key, known, budgetKeys);
  if (meant) return `${unknown} Did you mean "${meant}"?`;
  if (key.includes(' ')) return `${unknown} If this is text with a colon in it, put it in quotes.`;
  return `${unknown} The keys are ${known.join(', ')}.`;
}
