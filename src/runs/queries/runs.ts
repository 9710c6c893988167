// Looking at runs. Nothing here changes one.

import type { Checkpoint } from '../../core/journal/checkpoint.ts';
import type { JournalEntry } from '../../core/journal/events.ts';
import { bestOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { fold } from '../../core/run/fold.ts';
import { unadoptedFeature } from '../../core/run/subruns/plan.ts';
import { InputError } from '../../core/shared/errors.ts';
import { buildRunResult, checkpointOfTurn, offeredWork, type RunResult } from '../../core/views/result.ts';
import { listScreenshots } from '../../core/views/screenshots.ts';
import { isAlive } from '../../process/cleanup/owner.ts';
import type { Driver, RunFilter } from '../../store/store.ts';
import type { Host } from '../host.ts';
import { noSuchRun } from '../journal.ts';
import { pullCopies, withCopies } from './shared-files.ts';

/** How many runs a JSON listing has by default. */
export const RUNS_IN_JSON = 200;

type RunStatusFields = Pick<RunResult, 'outcome' | 'state' | 'reason'>;

/** Whether a live process owns the run. */
export function isDriven(run: { driver?: Driver } | undefined): boolean {
  return run?.driver !== undefined && isAlive(run.driver);
}

/** Corrects a run's state if its process has died, which the journal cannot know. */
export function withLiveState<Run extends RunStatusFields>(run: { result: Run; driver?: Driver }): Run {
  const { result } = run;
  if (result.outcome !== null || result.state === 'queued' || result.state === 'in-conversation' || isDriven(run))
    return result;
  if ('fleet' in result) return { ...result, state: 'queued', reason: 'Its worker is gone, and it waits for another.' };
  return { ...result, state: 'interrupted', reason: 'Its process ended before the run did.' };
}

/** Newest first. */
export async function listRuns({ store }: Host, filter: RunFilter): Promise<RunResult[]> {
  return (await store.list(filter)).map(withLiveState);
}

export async function findRun({ store }: Host, id: string): Promise<RunResult> {
  const stored = await store.find(id);
  if (!stored) throw noSuchRun(id);
  return withLiveState(stored);
}

export async function readRun(
  { store }: Host,
  id: string,
): Promise<{ entries: JournalEntry[]; state: RunState; result: RunResult }> {
  const stored = await store.find(id);
  if (!stored) throw noSuchRun(id);
  const entries = await store.entries(id);
  const state = fold(entries);
  return { entries, state, result: withLiveState({ ...stored, result: buildRunResult(state) }) };
}

/** As `readRun`, with screenshots that can be opened on this machine. */
export async function readRunToShow(host: Host, id: string): ReturnType<typeof readRun> {
  const run = await readRun(host, id);
  if (!host.store.shared) return run;
  await pullCopies(host.store, listScreenshots(run.state));
  const entries = withCopies(host.store, run.entries);
  return { ...run, entries, state: fold(entries) };
}

/** The checkpoint of `turn`. Without a turn it is the best one, or with `pending`, the one that waits for approval. */
export function chooseCheckpoint(state: RunState, turn: number | undefined, pending = false): Checkpoint {
  const { commit, tree } = unadoptedFeature(state)?.result ?? {};
  // A run with a plan adopts its features' work only at its end.
  if (turn === undefined && commit && tree) return { ...bestOf(state), commit, tree, judgement: undefined };
  if (turn === undefined) return pending ? offeredWork(state) : bestOf(state);
  const checkpoint = checkpointOfTurn(state, turn);
  if (checkpoint) return checkpoint;
  const last = state.work.checkpoints.findLast(({ cause }) => cause === 'turn')?.turn;
  throw new InputError(
    `Run ${state.id} has no turn ${turn}. ${last ? `Its turns are 1 to ${last}.` : 'It has taken none.'}`,
  );
}
