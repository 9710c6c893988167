// .pawl/config.yaml: defaults for every goal and loop, and the limits that a repository's loops share.
import path from 'node:path';
import type { SharedLoopSettings } from '../core/loops/loop.ts';
import { readKeyedFile } from './goal/goal-file.ts';
import { GOAL_SHAPE, type NamedLayer } from './goal/schema.ts';
import { daily, timezone } from './loop/values.ts';
import { table } from './parse/table.ts';
import { amount, described } from './parse/values.ts';
import { findConfigFile } from './paths.ts';

const DEFAULT_MAX_RUNS = 8;
const DEFAULT_MAX_WAITING = 20;

export const configSchema = table({
  ...GOAL_SHAPE,
  daily: described(daily(), 'What all loops together may use in a day.'),
  timezone: described(timezone(), 'The time zone in which the daily budgets reset. Default: the machine’s zone.'),
  maxRuns: described(amount('8'), `Runs of all loops at once. Default: ${DEFAULT_MAX_RUNS}.`),
  maxWaiting: described(
    amount('20'),
    `Results of all loops that may wait for a person. Default: ${DEFAULT_MAX_WAITING}.`,
  ),
});

export type Config = NamedLayer & { shared: SharedLoopSettings };

export function readConfig(checkout: string, cwd: string): Config {
  const file = findConfigFile(checkout);
  const keys = file ? readKeyedFile(file, path.relative(cwd, file), configSchema).keys : {};
  const { daily = {}, timezone, maxRuns = DEFAULT_MAX_RUNS, maxWaiting = DEFAULT_MAX_WAITING, ...layer } = keys;
  return { file, layer, shared: { daily, timezone, maxRuns, maxWaiting } };
}
