// `pawl check`: starts the proof of a change that pawl did not make, unless that change has been judged.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { firstAgentOnPath } from '../../agents/load-agent.ts';
import { PLANNED_SIZE } from '../../config/goal/resolve.ts';
import type { Layer } from '../../config/goal/schema.ts';
import { localFileWarnings } from '../../core/git/local-files.ts';
import type { Outcome } from '../../core/journal/ending.ts';
import type { GivenChange } from '../../core/journal/outside-work.ts';
import type { RunState } from '../../core/journal/state.ts';
import { keysForFork } from '../../core/loops/job-rules.ts';
import type { Env } from '../../process/which.ts';
import { readCache, writeCache } from '../../store/tables/cache.ts';
import { realPath } from '../../workspace/files.ts';
import { openRepository } from '../../workspace/git/repository.ts';
import type { Host, Watcher } from '../host.ts';
import type { PreparedRun } from '../lifecycle/prepare-run.ts';
import { findPlace, prepareRun } from '../lifecycle/prepare-run.ts';
import type { GoalRequest } from '../lifecycle/start.ts';
import { launch } from '../lifecycle/start.ts';
import { readRun } from '../queries/runs.ts';
import { isActive, waitForRuns } from '../queries/wait.ts';
import { readBaseSettings } from './base-settings.ts';
import type { ChangeRequest, ChosenChange } from './choose-change.ts';
import { chooseChange } from './choose-change.ts';
import { keysForOneChange, keysWithoutBuilder, withGuardedPaths } from './keys.ts';

export interface CheckRequest extends ChangeRequest, Pick<GoalRequest, 'cwd' | 'file' | 'given' | 'locate'> {
  /** Judge the change even if it has been judged. */
  again?: boolean;
  /** Prepare a fix too, so that a request with which none could start is refused before the check. */
  willFix?: boolean;
}

export interface Checked {
  state: RunState;
  /** An earlier run judged this very change under the same rules. */
  isEarlier: boolean;
  /** Starts a goal that goes on from the change. Set with `willFix`. */
  fix?(watcher: Watcher): Promise<RunState>;
}

const NO_GOAL = 'No goal was stated, so nothing calls for a changed expectation or a shortcut.';
/** Other endings say more about the machine or the moment than about the change. */
const VERDICTS: readonly (Outcome | null)[] = ['met', 'failed', 'needs-human'];

export async function checkChange(host: Host, request: CheckRequest, watcher: Watcher): Promise<Checked> {
  const { env } = host;
  const cwd = realPath(request.cwd);
  const place = await findPlace(cwd, env);
  const repository = await openRepository(place, env);
  const change = await chooseChange(host, repository, request);
  const { layers, notes, verifierSkill } = await readBaseSettings(repository, change, {
    ...request,
    ...place,
    cwd,
    env,
  });

  const prepare = async (kind: GivenChange['kind'], keys: Layer): Promise<PreparedRun> => {
    const { name, base, work, isForeign, packagesTree, pack, large = [] } = change;
    const sized = { ...keys, verifierSkill: undefined, budget: { ...PLANNED_SIZE, ...keys.budget } };
    const confined = isForeign ? { ...sized, ...keysForFork(keys.sandbox) } : sized;
    const ready = await prepareRun(place, env, { ...layers, keys: confined }, { base, askConsent: watcher.askConsent });
    const localFiles = large.length > 0 ? { large, secret: [] } : undefined;
    return withGuardedPaths({
      ...ready,
      goal: { ...ready.goal, verifierSkill },
      origin: { ...ready.origin, packagesTree, localFiles },
      order: isForeign
        ? { job: 'edit', level: 'auto', items: [], permits: [], brief: ready.goal.text, foreign: true }
        : undefined,
      outside: { kind, name, work },
      workPack: pack,
      warnings: [...notes, ...(localFiles ? localFileWarnings(localFiles, false) : []), ...ready.warnings],
    });
  };

  const { keys } = layers;
  const text = keys.text ?? `Check ${change.name}\n\n${NO_GOAL}`;
  const prepared = await prepare('check', { ...keysWithoutBuilder(keys, defaultVerifier(keys, env)), text });
  const fixText = keys.text ?? `Make the checks pass on ${change.name}\n\nKeep what the change is meant to do.`;
  const forFix = request.willFix ? await prepare('fix', { ...keysForOneChange(keys), text: fixText }) : undefined;
  const fix = forFix && ((fixWatcher: Watcher): Promise<RunState> => launch(host, forFix, fixWatcher));

  const key = verdictKey(prepared, change);
  const earlier = request.again ? undefined : await findVerdict(host, key, watcher);
  if (earlier) return { state: earlier, isEarlier: true, fix };
  let remembered: Promise<void> | undefined;
  const onStart = (state: RunState): void => {
    remembered = host.store.withRetry((db) => writeCache(db, key, state.id)).catch(() => {});
    watcher.onStart?.(state);
  };
  const state = await launch(host, prepared, { ...watcher, onStart });
  await remembered;
  return { state, isEarlier: false, fix };
}

/** A verifier compares a change with its goal, so without a goal none is paid for. */
function defaultVerifier(keys: Layer, env: Env): string | undefined {
  const strongest = keys.text ? (keys.agent?.at(-1) ?? firstAgentOnPath(env)) : undefined;
  return strongest?.startsWith('cmd:') ? undefined : strongest;
}

/** Everything that a verdict depends on, as far as pawl knows it. */
function verdictKey({ goal, origin, order }: PreparedRun, { base, work }: ChosenChange): string {
  const holdouts = [...origin.hidden.map((file) => path.join(origin.checkout, file)), ...(origin.holdoutPaths ?? [])];
  const stamps = holdouts.map((file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs);
  const facts = [manifest.version, origin.checkout, origin.folder, base.tree, work.tree, goal, order, stamps];
  return `check ${createHash('sha256').update(JSON.stringify(facts)).digest('hex')}`;
}

/** Waits for the run if it is still at work. */
async function findVerdict(host: Host, key: string, watcher: Watcher): Promise<RunState | undefined> {
  const id = await host.store.withRetry((db) => readCache<string>(db, key));
  const stored = id ? await host.store.find(id) : undefined;
  if (!id || !stored) return undefined;
  if (isActive(stored)) watcher.onWait?.(`Run ${id} is judging this very change.`);
  const [result] = await waitForRuns(host, [id], watcher.signal);
  const isSilent = result?.approval?.doubts.some(({ kind }) => kind === 'verifier');
  return result && VERDICTS.includes(result.outcome) && !isSilent ? (await readRun(host, id)).state : undefined;
}
