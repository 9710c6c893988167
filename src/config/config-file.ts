// .pawl/config.yaml: defaults for every goal and loop, and the limits that a repository's loops share.
import path from 'node:path';
import type { Shared } from '../core/loops/loop.ts';
import { readKeyedFile } from './goal/goal-file.ts';
import { GOAL_KEYS, type NamedLayer } from './goal/schema.ts';
import { daily, timezone } from './loop/values.ts';
import { table } from './parse/table.ts';
import { amount, described } from './parse/values.ts';
import { configFileOf } from './paths.ts';

export const configSchema = table({
  ...GOAL_KEYS,
  daily: described(daily(), 'What all loops together may use in a day.'),
  timezone: described(timezone(), 'Where the days of the daily budgets begin. Default: the machine’s zone.'),
  maxRuns: described(amount('8'), 'Runs of all loops at once. Default: 8.'),
  maxWaiting: described(amount('20'), 'Results of all loops that may wait for a person. Default: 20.'),
});

export type Config = NamedLayer & { shared: Shared };

export function readConfig(checkout: string, cwd: string): Config {
  const file = configFileOf(checkout);
  const keys = file ? readKeyedFile(file, path.relative(cwd, file), configSchema).keys : {};
  const { daily = {}, timezone, maxRuns = 8, maxWaiting = 20, ...layer } = keys;
  return { file, layer, shared: { daily, timezone, maxRuns, maxWaiting } };
}
