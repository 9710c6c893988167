// Turns a loop's keys into a `Loop`, with every default filled in, and refuses a loop that is not safe to run.

import type { DailyCaps, Loop } from '../../core/loops/loop.ts';
import { deliversCode, findMissingSafeguards } from '../../core/loops/safeguards.ts';
import { findTemplateError } from '../../core/loops/template.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Config } from '../config-file.ts';
import { requireServedPages } from '../goal/browser.ts';
import { type KeyedFile, readKeyedFile } from '../goal/goal-file.ts';
import { type MergedLayers, mergeLayers } from '../goal/layers.ts';
import { resolveRoles } from '../goal/roles.ts';
import type { Layer } from '../goal/schema.ts';
import { type KeyPath, type Locate, locateByKey, validateAs } from '../parse/validate.ts';
import { LOOP_KEYS, type LoopKeys, loopSchema } from './schema.ts';

/**
 * Each limit applies unless the loop sets that limit itself. The cost is the default budget of a single goal. The other
 * limits are needed because some agents report no cost.
 */
const DEFAULT_DAILY: DailyCaps = { tokens: 1_000_000, costUsd: 20, runs: 500 };

/** A loop, and the keys of the goal that each of its runs gets. */
export interface LoopDefinition extends MergedLayers {
  loop: Loop;
}

export function readLoopFile(name: string, file: string, shownAs: string, config: Config): LoopDefinition {
  requireLoopName(name, shownAs);
  return buildDefinition(name, { ...readKeyedFile(file, shownAs, loopSchema), file, shownAs }, config);
}

/** Defines a loop that has no file, such as a quick loop. */
export function defineLoop(name: string, input: unknown, config: Config, locate: Locate = locateByKey): LoopDefinition {
  requireLoopName(name, '--name');
  return buildDefinition(
    name,
    { keys: validateAs(loopSchema, input, locate), locate, shownAs: name, textLine: 1 },
    config,
  );
}

function requireLoopName(name: string, where: string): void {
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,63}$/u.test(name)) return;
  throw new InputError(`${where}: a loop’s name is at most 64 letters, digits, dots, dashes and underscores.`);
}

function buildDefinition(
  name: string,
  read: KeyedFile<LoopKeys> & { file?: string; shownAs: string },
  config: Config,
): LoopDefinition {
  const { keys, file, shownAs } = read;
  const layer: Layer = Object.fromEntries(Object.entries(keys).filter(([key]) => !Object.hasOwn(LOOP_KEYS, key)));
  const layers = mergeLayers([config, { file, layer: keys.env ? { ...layer, env: keys.env } : layer }]);
  const loop = resolveLoop(name, keys, config);
  requireValidTemplate(loop, read);
  const missingSafeguards = findMissingSafeguards(loop, {
    checks: Boolean(layers.keys.checks?.length),
    // Any CLI that pawl finds on PATH can verify, so the default builder's name does not matter here.
    verifier: resolveRoles(layers.keys, () => 'a CLI').verifier !== null,
    daily: Object.keys(keys.daily ?? {}).length > 0,
    sandbox: Boolean(layers.keys.sandbox),
  });
  if (missingSafeguards) throw new InputError(`${shownAs}: ${missingSafeguards}`);
  // The services in the config are there for its checks, which a loop that changes no code does not run.
  const services = loop.edits ? layers.keys.services : keys.services;
  if (loop.edits) requireServedPages(layers.keys.checks ?? [], services ?? []);
  return { ...layers, keys: { ...layers.keys, services }, loop };
}

function resolveLoop(name: string, keys: LoopKeys, { shared }: Config): Loop {
  const { description, expires, source, branch, branches, on = {}, actions: permits = [], text = '' } = keys;
  const { missed = 'once', digest = false, level = 'report', priority = 10, hold = false, env = [] } = keys;
  const { concurrency = 1, maxWaiting = 5, attempts = 3 } = keys;
  return {
    name,
    description,
    missed,
    expires,
    source,
    digest,
    level,
    branch,
    branches,
    permits,
    priority,
    hold,
    concurrency,
    maxWaiting,
    attempts,
    env,
    text,
    tune: keys.tune,
    on: withDefaultTimezone(on, shared.timezone),
    edits: keys.edits ?? (Boolean(keys.checks?.length) || deliversCode(permits)),
    daily: { ...DEFAULT_DAILY, ...keys.daily },
    costByDefault: keys.daily?.costUsd === undefined,
    optional: keys.optional ?? false,
    acceptChangedTests: keys.acceptChangedTests ?? false,
    owners: keys.owners ?? false,
    waivesSandbox: keys.sandbox === false,
  };
}

function withDefaultTimezone(triggers: Loop['on'], timezone: string | undefined): Loop['on'] {
  const { schedule } = triggers;
  if (!schedule || !('cron' in schedule)) return triggers;
  return { ...triggers, schedule: { ...schedule, timezone: schedule.timezone ?? timezone } };
}

function requireValidTemplate(
  { text, digest }: Loop,
  { keys, locate, shownAs, textLine }: KeyedFile<LoopKeys> & { shownAs: string },
): void {
  if (!text) throw new InputError(`${shownAs}: the loop has no text. Below the front matter, say what is to be done.`);
  const { line = 0, error } = findTemplateError(text, digest) ?? {};
  if (error) throw new InputError(`${shownAs}:${Math.max(1, textLine) + line - 1}: ${error}`);
  // The name of a new branch is made safe for git, and never reaches a shell.
  const actions = keys.actions?.filter(({ kind }) => kind !== 'push');
  const path = findPlaceholder({ ...keys, actions, text: '' });
  if (path) {
    throw new InputError(
      `${locate(path.slice(0, 1))}: an item can be named only in the text, and in the branch of a push. Text from outside is never put into a command or a path.`,
    );
  }
}

/** The path of the first value that has a placeholder such as `{{ item.id }}`. */
function findPlaceholder(value: unknown, path: KeyPath = []): KeyPath | undefined {
  if (typeof value === 'string') return /\{\{\s*(items?|loop)\b/.test(value) ? path : undefined;
  const inside = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return inside.map(([key, each]) => findPlaceholder(each, [...path, key])).find(Boolean);
}
