// The user's own settings: defaults for the goals of every repository, and the limits of this machine.

import { MACHINE_DEFAULTS } from '../core/limits/machine.ts';
import { readKeyedFile } from './goal/goal-file.ts';
import type { Layer } from './goal/schema.ts';
import { GOAL_SHAPE } from './goal/schema.ts';
import { table } from './parse/table.ts';
import { described, upTo, yesOrNo } from './parse/values.ts';

export interface PawlSettings {
  layer: Layer;
  maxGoals: number;
  keepAwake: boolean;
}

/** The keys that say nothing about a project. A key that loosens the confinement is not among them. */
const {
  notify,
  agent,
  repair,
  verifier,
  planner,
  judge,
  guidance,
  budget,
  turnTimeout,
  idleTimeout,
  onLimit,
  maxWait,
} = GOAL_SHAPE;

export const userSettingsSchema = table({
  $schema: GOAL_SHAPE.$schema,
  notify,
  agent,
  repair,
  verifier,
  planner,
  judge,
  guidance,
  budget,
  turnTimeout,
  idleTimeout,
  onLimit,
  maxWait,
  maxGoals: described(upTo(1, 1000), `Goals that work at once on this machine. Default: ${MACHINE_DEFAULTS.maxGoals}.`),
  keepAwake: described(yesOrNo(), 'Whether the machine stays awake while a run works. Default: true.'),
});

export function readUserSettingsFile(file: string): PawlSettings {
  const { keys } = readKeyedFile(file, file, userSettingsSchema);
  const { maxGoals = MACHINE_DEFAULTS.maxGoals, keepAwake = MACHINE_DEFAULTS.keepAwake, ...layer } = keys;
  return { layer, maxGoals, keepAwake };
}
