// Turns a proposed change into an edit of the user's file. Nothing is written until a person applies the edit.

import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { configSchema, readConfig } from '../../../config/config-file.ts';
import { parseKeyedText } from '../../../config/goal/goal-file.ts';
import { mergeLayers } from '../../../config/goal/layers.ts';
import { resolveGoal } from '../../../config/goal/resolve.ts';
import { resolveRoles } from '../../../config/goal/roles.ts';
import type { Layer } from '../../../config/goal/schema.ts';
import { loopSchema } from '../../../config/loop/schema.ts';
import { readValueAsTyped, withSettings } from '../../../config/parse/edit-yaml.ts';
import { readTextFile, withFileLineEndings, writeTextFile } from '../../../config/parse/text-file.ts';
import { listLoopFiles } from '../../../config/paths.ts';
import type { ConfigChange, ProposedChange, Setting, Tuning } from '../../../core/journal/experiment.ts';
import { LESSONS_FILE, withLesson } from '../../../core/learning/lesson.ts';
import { ladderOf } from '../../../core/limits/roles.ts';
import { InputError } from '../../../core/shared/errors.ts';
import type { Env } from '../../../process/which.ts';
import { diffText } from '../../../workspace/git/text-patch.ts';
import { findAccounts } from '../../lifecycle/accounts.ts';

type Edit = Pick<ProposedChange, 'file' | 'change' | 'settings'>;

function readConfigText(checkout: string, file: string): string | undefined {
  return fs.existsSync(path.join(checkout, file)) ? readTextFile(path.join(checkout, file), file) : undefined;
}

function parseKeys(text: string, file: string): Layer {
  return file.endsWith('.md')
    ? parseKeyedText(text, file, file, loopSchema).keys
    : parseKeyedText(text, file, file, configSchema).keys;
}

/** The file's text after the edit. The result is parsed again, and must differ only in the edited settings. */
function applyEdit(before: string, { file, change, settings }: Edit): string {
  if (change.kind === 'lesson') return withLesson(before, change.lesson);
  const after = withSettings(before, file, settings);
  const rest = (text: string): object => {
    const { budget, ...keys } = parseKeys(text, file);
    const unset = settings.map(({ path: names }) => ({ [names.at(-1) ?? '']: undefined }));
    return Object.assign({ ...keys, ...budget }, ...unset);
  };
  if (isDeepStrictEqual(rest(before), rest(after))) return after;
  throw new InputError(`${file} is written in a way that pawl cannot edit without changing more.`);
}

/**
 * Unless they are configured, the verifier and the cap in dollars depend on the builder. Returns the settings that keep
 * both unchanged under a new ladder.
 */
async function pinsFor(keys: Layer, present: string[], agents: string[], env: Env): Promise<Setting[]> {
  const goalWith = async (layer: Layer): Promise<ReturnType<typeof resolveGoal>> => {
    const roles = resolveRoles(layer, () => '');
    const accounts = Object.values(await findAccounts(roles, env));
    return resolveGoal(
      layer,
      roles,
      accounts.every(({ payer }) => payer === 'subscription'),
    );
  };
  const before = await goalWith({ ...keys, agent: present });
  const verifier = before.verifier === null ? undefined : ladderOf(before, 'verify');
  const moved = verifier && !keys.verifier && agents.at(-1) !== before.verifier;
  const { costUsd } = (await goalWith({ ...keys, agent: agents, verifier })).budget;
  const pins: Setting[] = [];
  if (moved) pins.push({ path: ['verifier'], value: verifier });
  if (costUsd === null && before.budget.costUsd !== null)
    pins.push({ path: ['budget', 'cost'], value: before.budget.costUsd });
  return pins;
}

/**
 * A verifier in the shared configuration would replace the one that a loop gets from its own agent. Throws if a loop
 * would be affected.
 */
function requireNoLoopAffected(checkout: string, present: string[]): void {
  for (const [name, file] of listLoopFiles(checkout)) {
    const shown = path.relative(checkout, file);
    const { agent, verifier } = parseKeys(readTextFile(file, shown), shown);
    if (agent && !verifier && agent.at(-1) !== present.at(-1))
      throw new InputError(
        `Another top rung would change the verifier of the loop ${name}. Keep ${present.at(-1)} on top.`,
      );
  }
}

async function settingsFor(checkout: string, tuning: Tuning, change: ConfigChange, env: Env): Promise<Setting[]> {
  if (change.kind === 'lesson') return [];
  if (change.kind === 'prompt') return [{ path: ['guidance'], value: change.text }];
  if (change.kind === 'patience') return [{ path: ['budget', 'patience'], value: change.turns }];
  const layer = parseKeys(readConfigText(checkout, tuning.file) ?? '', tuning.file);
  const { keys } = mergeLayers([readConfig(checkout, checkout), { layer }]);
  const pins = await pinsFor(keys, tuning.present.agent, change.agents, env);
  if (!tuning.loop && pins.some(({ path: [key] }) => key === 'verifier'))
    requireNoLoopAffected(checkout, tuning.present.agent);
  return [{ path: ['agent'], value: change.agents }, ...pins];
}

export async function prepareOffer(
  checkout: string,
  tuning: Tuning,
  change: ConfigChange,
  env: Env,
): Promise<Omit<ProposedChange, 'why'>> {
  const file = change.kind === 'lesson' ? LESSONS_FILE : tuning.file;
  const before = readConfigText(checkout, file);
  const settings = (await settingsFor(checkout, tuning, change, env)).map((setting) => ({
    ...setting,
    was: readValueAsTyped(before ?? '', file, setting.path),
  }));
  const saved = (text: string): string => withFileLineEndings(path.join(checkout, file), text);
  const after = applyEdit(before ?? '', { file, change, settings });
  return { change, file, settings, patch: await diffText(file, before && saved(before), saved(after), env) };
}

/**
 * Returns false if the file already has the change. Throws if a person has changed one of the keys since the trials.
 */
export function applyOffer(checkout: string, offer: ProposedChange): boolean {
  const { file, settings } = offer;
  const before = readConfigText(checkout, file);
  if (before === undefined && file.startsWith('.pawl/loops/'))
    throw new InputError(`${file} is gone, so nothing was applied.`);
  const after = applyEdit(before ?? '', offer);
  if (after === before) return false;
  const changed = settings.find(({ path: names, was }) => readValueAsTyped(before ?? '', file, names) !== was);
  if (changed)
    throw new InputError(
      `${changed.path.join('.')} in ${file} has changed since this was tried, so nothing was applied.`,
    );
  writeTextFile(path.join(checkout, file), after);
  return true;
}
