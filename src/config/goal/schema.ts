// The validator and the defaults of a goal, built from the table in keys.ts.
import * as z from 'zod/mini';
import { table } from '../parse/table.ts';
import { BUDGET_KEYS, buildShape, GOAL_KEYS, type GoalKey } from './keys.ts';
import { VALUE_TYPES } from './value-types.ts';

/** The validator of each key. `$schema` lets a JSON file tell an editor where its JSON Schema is. */
export const GOAL_SHAPE = { $schema: z.string(), ...buildShape(GOAL_KEYS, VALUE_TYPES) };

export const goalSchema = table(GOAL_SHAPE);

/** The validated goal keys of one source: .pawl/config.yaml, a goal or loop file, or the flags. */
export type Layer = z.output<typeof goalSchema>;

/** A layer, and the file that it came from. */
export interface NamedLayer {
  file?: string;
  layer: Layer;
}

type Defaults<Keys extends Record<string, GoalKey>> = {
  [Name in keyof Keys as Keys[Name] extends { default: string } ? Name : never]: z.output<
    ReturnType<Keys[Name]['value']>
  >;
};

function parseDefaults<Keys extends Record<string, GoalKey>>(keys: Keys): Defaults<Keys> {
  const entries = Object.entries(keys)
    .filter(([, key]) => key.default !== undefined)
    .map(([name, key]) => [name, key.value(VALUE_TYPES).parse(key.default)]);
  return Object.fromEntries(entries);
}

export const GOAL_DEFAULTS = parseDefaults(GOAL_KEYS);
export const BUDGET_DEFAULTS = parseDefaults(BUDGET_KEYS);
