import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod/mini';
import { oneLine } from '../../core/shared/text.ts';
import { found, type Value } from './values.ts';

/** What people write when they mean another key, beyond slips of the finger. */
const MEANT: Record<string, string> = {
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

function likelyKey(key: string, known: string[], budgetKeys: string[]): string | undefined {
  const bare = key
    .toLowerCase()
    .replace(/[^a-z]/g, '')
    .replace(/^(max|budget)(?!wait(ing)?$|runs$)(?=.)/, '');
  if (known.includes(MEANT[bare] ?? '')) return MEANT[bare];
  if (known.includes('on') && TRIGGER_KEYS.includes(bare)) return `on.${bare}`;
  const candidates = [...known, ...budgetKeys];
  const lower = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(bare, lower);
  const meant =
    distance(bare, nearest) <= Math.max(2, bare.length / 3) ? candidates[lower.indexOf(nearest)] : undefined;
  return meant && !known.includes(meant) ? `budget.${meant}` : meant;
}

type Optional<Shape extends Record<string, z.ZodMiniType>> = { [Key in keyof Shape]?: z.output<Shape[Key]> };

/** A table of optional keys, which refuses others by naming the one that was likely meant. */
export function table<Shape extends Record<string, z.ZodMiniType>>(shape: Shape): Value<Optional<Shape>> {
  return z.partial(exactly(shape)) as unknown as Value<Optional<Shape>>;
}

/** The same, where a key is needed unless its schema says otherwise. */
export function exactly(shape: Record<string, z.ZodMiniType>): z.ZodMiniObject {
  const known = Object.keys(shape).filter((key) => key !== '$schema');
  const budgetKeys = shape.budget instanceof z.ZodMiniObject ? Object.keys(shape.budget.shape) : [];
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === 'unrecognized_keys'
      ? unknownKey(issue.keys[0] ?? '', known, budgetKeys)
      : `expected keys such as ${known.slice(0, 3).join(', ')}, found ${found(issue.input)}`;
  return z.strictObject(shape, { error }) as z.ZodMiniObject;
}

export function unknownKey(key: string, known: string[], budgetKeys: string[] = []): string {
  const unknown = `unknown key "${oneLine(key, 60)}".`;
  if (known.length === 0) return `${unknown} This takes none.`;
  const meant = likelyKey(key, known, budgetKeys);
  if (meant) return `${unknown} Did you mean "${meant}"?`;
  if (key.includes(' ')) return `${unknown} If this is text with a colon in it, put it in quotes.`;
  return `${unknown} The keys are ${known.join(', ')}.`;
}
