// The fields of `start_goal`: every key of a goal file, and short names for some.
import * as z from 'zod/mini';
import type { GoalInput } from '../../config/goal/input.ts';
import { GOAL_SHAPE } from '../../config/goal/schema.ts';
import { validateGoal } from '../../config/parse/validate.ts';
import { described, toJsonSchema } from '../../config/parse/values.ts';
import { InputError } from '../../core/shared/errors.ts';

/** Shows the key's JSON Schema to the client, but leaves the value unconverted, because the run's own process parses it. */
function asWritten(schema: z.ZodMiniType): z.ZodMiniType {
  const { $schema: _, ...description } = JSON.parse(JSON.stringify(toJsonSchema(schema)));
  return z.optional(described(z.unknown(), undefined, description));
}

const { $schema: _, ...KEYS } = GOAL_SHAPE;

export const GOAL_FIELDS = {
  goal: z.optional(z.string().check(z.describe('What is to be done, in full. The same as text.'))),
  cwd: z.optional(
    z.string().check(z.describe('A folder in the git checkout. Default: where this server was started.')),
  ),
  from: z.optional(z.string().check(z.describe('The id of a run, or a branch, whose commit to start from.'))),
  maxTurns: z.optional(z.int().check(z.describe('The same as budget.turns.'))),
  maxCostUsd: z.optional(z.number().check(z.describe('The same as budget.cost.'))),
  ...Object.fromEntries(Object.entries(KEYS).map(([key, schema]) => [key, asWritten(schema)])),
};

type Fields = Omit<z.output<z.ZodMiniObject<typeof GOAL_FIELDS>>, 'cwd' | 'from'> & GoalInput;

export function toGoalInput({ goal, maxTurns, maxCostUsd, ...keys }: Fields): GoalInput {
  validateGoal(keys);
  const budget = keys.budget ?? {};
  return {
    ...keys,
    text: shortOrFull('goal', goal, 'text', keys.text),
    budget: {
      ...budget,
      turns: shortOrFull('maxTurns', maxTurns, 'budget.turns', budget.turns),
      cost: shortOrFull('maxCostUsd', maxCostUsd, 'budget.cost', budget.cost),
    },
  };
}

/** The value of a key that has a short name too. Only one of the two may be given. */
function shortOrFull<Value>(
  shortName: string,
  short: Value | undefined,
  name: string,
  value: Value | undefined,
): Value | undefined {
  if (short != null && value != null) throw new InputError(`Give ${shortName} or ${name}, and not both.`);
  return short ?? value;
}
