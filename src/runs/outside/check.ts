// `pawl check`: starts the proof of a change that pawl did not make, unless that change has been judged.

import { firstAgentOnPath } from '../../agents/load-agent.ts';
import { PLANNED_SIZE } from '../../config/goal/resolve.ts';
import type { Layer } from '../../config/goal/schema.ts';
import { localFileWarnings } from '../../core/git/local-files.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { RunState } from '../../core/journal/state.ts';
import { keysForFork } from '../../core/loops/job-rules.ts';
import type { Env } from '../../process/which.ts';
import { realPath } from '../../workspace/files.ts';
import type { CheckoutLocation } from '../../workspace/git/checkout.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { openRepository } from '../../workspace/git/repository.ts';
import type { Host, Watcher } from '../host.ts';
import type { PreparedRun } from '../lifecycle/prepare-run.ts';
import { findPlace, prepareRun } from '../lifecycle/prepare-run.ts';
import type { GoalRequest } from '../lifecycle/start.ts';
import { launch } from '../lifecycle/start.ts';
import type { BaseSettings } from './base-settings.ts';
import { readBaseSettings } from './base-settings.ts';
import type { ChangeRequest, ChosenChange } from './choose-change.ts';
import { chooseChange } from './choose-change.ts';
import { keysWithoutBuilder, withGuardedPaths } from './keys.ts';
import { findVerdict, rememberVerdict, verdictKey } from './verdicts.ts';

export interface CheckRequest extends ChangeRequest, Pick<GoalRequest, 'cwd' | 'file' | 'given' | 'locate'> {}

/** A change, with the rules that judge it. */
export interface CheckCase extends BaseSettings {
  host: Host;
  place: CheckoutLocation;
  repository: Repository;
  change: ChosenChange;
}

export interface Checked {
  state: RunState;
  /** An earlier run judged this very change under the same rules. */
  isEarlier: boolean;
}

const NO_GOAL = 'No goal was stated, so nothing calls for a changed expectation or a shortcut.';
const NO_VERIFIER = 'No agent was found to compare the change with its goal. Name one with --verifier.';

export async function openCheckCase(host: Host, request: CheckRequest): Promise<CheckCase> {
  const { env } = host;
  const cwd = realPath(request.cwd);
  const place = await findPlace(cwd, env);
  const repository = await openRepository(place, env);
  const change = await chooseChange(host, repository, request);
  const settings = await readBaseSettings(repository, change, { ...request, ...place, cwd, env });
  return { ...settings, host, place, repository, change };
}

/** With `again`, the change is judged even if it has been judged. */
export async function checkChange(found: CheckCase, watcher: Watcher, again = false): Promise<Checked> {
  const { host, change, layers } = found;
  const { name, base, work, pack } = change;
  const text = layers.keys.text ?? `Check ${name}\n\n${NO_GOAL}`;
  const keys = { ...keysWithoutBuilder(layers.keys, defaultVerifier(layers.keys, host.env)), text };
  const ready = await prepareOnChange(found, keys, base, watcher);
  const isTextUnread = layers.keys.text && layers.keys.verifier === undefined && !ready.goal.verifier;
  const warnings = [...ready.warnings, ...(isTextUnread ? [NO_VERIFIER] : [])];
  const prepared = withGuardedPaths({ ...ready, warnings, outside: { kind: 'check', name, work }, workPack: pack });

  // The same files are one change, under whatever name.
  const key = await verdictKey({ ...prepared, goal: { ...prepared.goal, text: layers.keys.text ?? '' } }, work);
  const earlier = again ? undefined : await findVerdict(host, key, watcher);
  if (earlier) return { state: earlier, isEarlier: true };
  let remembered: Promise<void> | undefined;
  const onStart = (state: RunState): void => {
    remembered = rememberVerdict(host, key, state.id);
    watcher.onStart?.(state);
  };
  const state = await launch(host, prepared, { ...watcher, onStart });
  await remembered;
  return { state, isEarlier: false };
}

/** Prepares a run that starts from `base`, under the case's rules. */
export async function prepareOnChange(
  found: CheckCase,
  keys: Layer,
  base: Snapshot,
  { askConsent }: Watcher,
): Promise<PreparedRun> {
  const { host, place, layers, notes, verifierSkill } = found;
  const { isForeign, packagesTree, large = [] } = found.change;
  const sized = { ...keys, verifierSkill: undefined, budget: { ...PLANNED_SIZE, ...keys.budget } };
  const confined = isForeign ? { ...sized, ...keysForFork(keys.sandbox) } : sized;
  const ready = await prepareRun(place, host.env, { ...layers, keys: confined }, { base, askConsent });
  const localFiles = large.length > 0 ? { large, secret: [] } : undefined;
  const ofFork: Assignment = {
    job: 'edit',
    level: 'auto',
    items: [],
    permits: [],
    brief: ready.goal.text,
    foreign: true,
  };
  return {
    ...ready,
    goal: { ...ready.goal, verifierSkill },
    origin: { ...ready.origin, packagesTree, localFiles },
    order: isForeign ? ofFork : undefined,
    warnings: [...notes, ...(localFiles ? localFileWarnings(localFiles, false) : []), ...ready.warnings],
  };
}

/** A verifier compares a change with its goal, so without a goal none is paid for. */
function defaultVerifier(keys: Layer, env: Env): string | undefined {
  const strongest = keys.text ? (keys.agent?.at(-1) ?? firstAgentOnPath(env)) : undefined;
  return strongest?.startsWith('cmd:') ? undefined : strongest;
}
