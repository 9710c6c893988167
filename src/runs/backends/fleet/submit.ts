// Giving a run to the workers, and following it from here.

import { setTimeout as sleep } from 'node:timers/promises';
import { readFleetSettings } from '../../../config/fleet.ts';
import { endingOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { branchTip } from '../../../core/proof/held-back.ts';
import { ownCommitsOf } from '../../../core/run/delivery.ts';
import { missingOnWorker } from '../../../core/run/failover.ts';
import { apply } from '../../../core/run/fold.ts';
import { errorMessage, OutsideError } from '../../../core/shared/errors.ts';
import { formatList } from '../../../core/shared/text.ts';
import { isOutage } from '../../../store/db/postgres.ts';
import { liveWorkers } from '../../../store/tables/workers.ts';
import { isHeld } from '../../../workspace/git/held-commits.ts';
import { copyCommit, deliverBranch, keepCommit } from '../../../workspace/git/refs.ts';
import type { Host, Watcher } from '../../host.ts';
import type { Journal } from '../../journal.ts';
import { withHeldCommits } from '../object-folder.ts';
import { openFleetRepository, usersCheckout } from './repository.ts';
import { signalRun, withTemporal } from './temporal/client.ts';
import type { RunSignal } from './temporal/contract.ts';

const FOLLOW_MS = 250;

export async function signalFleet({ env }: Host, id: string, signal: RunSignal): Promise<void> {
  const settings = readFleetSettings(env);
  return withTemporal(settings, (client) => signalRun(client, settings, id, signal));
}

/** Why no worker can take a run with these agents at the moment, if none can. */
export async function whyNoWorker(
  { store }: Host,
  specs: readonly string[],
  sandbox: boolean,
): Promise<string | undefined> {
  const workers = (await store.withRetry(liveWorkers)).filter(({ draining }) => !draining);
  if (workers.some((worker) => missingOnWorker(worker, specs, sandbox).length === 0)) return undefined;
  const needs = formatList(missingOnWorker({ agents: [], sandbox: false }, specs, sandbox));
  return `No worker ${workers.length > 0 ? `has ${needs}` : 'is running'}, so the run waits for one. To start one: pawl worker`;
}

/** `queue` records the run as queued. It is called only after Temporal has been reached. */
export async function submitToFleet(
  host: Host,
  signal: RunSignal,
  watcher: Watcher,
  queue: () => Promise<Journal>,
): Promise<RunState> {
  const settings = readFleetSettings(host.env);
  const journal = await withTemporal(settings, async (client) => {
    const queued = await queue();
    const { id } = queued.state;
    const ending = endingOf(queued.state);
    if (ending) return queued;
    await signalRun(client, settings, id, signal).catch((error) => {
      throw new OutsideError(`${errorMessage(error)}\nRun ${id} is queued. To hand it over: pawl resume ${id}`);
    });
    return queued;
  });
  watcher.onStart?.(journal.state);
  return watcher.detaches ? journal.state : follow(host, journal.state, journal.position, watcher);
}

/** Follows a run's journal until it ends. The run does not depend on this process, which can only ask it to stop. */
async function follow(host: Host, from: RunState, position: number, watcher: Watcher): Promise<RunState> {
  const { signal } = watcher;
  let state = from;
  let read = position;
  let stopping = false;
  while (!endingOf(state)) {
    if ((signal?.aborted && watcher.suspends) || watcher.hasLeft?.()) return state;
    if (signal?.aborted && !stopping)
      await watcher.stop?.(state.id).catch((error) => Promise.reject(notStopped(error, state.id)));
    stopping = signal?.aborted ?? false;
    await sleep(FOLLOW_MS);
    for (const entry of await host.store.entries(state.id, read, 0).catch(noneInOutage)) {
      state = apply(state, entry);
      read++;
      watcher.onEvent?.(entry, state);
    }
  }
  if (!host.worker) await collect(host, state).catch(() => {});
  return state;
}

function noneInOutage(error: unknown): never[] {
  if (error instanceof Error && isOutage(error.cause)) return [];
  throw error;
}

function notStopped(error: unknown, id: string): OutsideError {
  return new OutsideError(`${errorMessage(error)}\nRun ${id} may go on. To stop it: pawl stop ${id}`, { cause: error });
}

/** Makes the run's branch in the user's checkout, as a run on this machine would have. */
async function collect(host: Host, state: RunState): Promise<void> {
  const { commit, changes } = branchTip(state);
  if (changes.length === 0 || state.rebase.current || !(await usersCheckout(host, state))) return;
  const repository = withHeldCommits(await openFleetRepository(host, state, [commit], host.env), host, state);
  if (isHeld(repository, commit)) await copyCommit(repository, commit);
  await keepCommit(repository, state.id, commit);
  await deliverBranch(repository, state.spec.branch, commit, ownCommitsOf(state));
}
