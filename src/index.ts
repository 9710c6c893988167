// The library, which lets programs do what the `pawl` command does. docs/reference/interfaces/library.md explains it.

import type { BudgetInput, GoalInput } from './config/goal/input.ts';
import { describeUnknownKey } from './config/parse/table.ts';
import type { RunState } from './core/journal/state.ts';
import type { LandingResult } from './core/landing/entries.ts';
import { landingResult } from './core/landing/entries.ts';
import type { LoopStatus } from './core/loops/history/status.ts';
import type { Skip } from './core/loops/jobs.ts';
import { InputError } from './core/shared/errors.ts';
import { buildRunDetail, type RunDetail } from './core/views/detail.ts';
import { buildRunResult, type RunResult } from './core/views/result.ts';
import { fireByHand, fireUntilEmpty } from './loops/dispatch/fire.ts';
import { recordResultOfRun } from './loops/follow-up/result-of-run.ts';
import { withProject } from './loops/project.ts';
import { readLoopStatuses } from './loops/status.ts';
import { type Host, type Watcher, withHost } from './runs/host.ts';
import * as control from './runs/lifecycle/control.ts';
import { startDetached } from './runs/lifecycle/detach.ts';
import * as landing from './runs/lifecycle/land.ts';
import { startRun } from './runs/lifecycle/start.ts';
import * as steer from './runs/lifecycle/steer.ts';
import * as stopping from './runs/lifecycle/stop.ts';
import * as changes from './runs/queries/diff.ts';
import * as read from './runs/queries/runs.ts';
import * as waiting from './runs/queries/wait.ts';

export type { BudgetInput, CheckInput, GoalInput, ServiceInput } from './config/goal/input.ts';
export type { Failure } from './core/checks/result.ts';
export type { Outcome } from './core/journal/ending.ts';
export type { LandingResult } from './core/landing/entries.ts';
export type { LoopStatus } from './core/loops/history/status.ts';
export { InputError, OutsideError } from './core/shared/errors.ts';
export type { RunDetail } from './core/views/detail.ts';
export type { RunResult } from './core/views/result.ts';

export interface Options {
  /** The environment for pawl, its agents and its checks, `PAWL_HOME` included. Default: this process's. */
  env?: Record<string, string | undefined>;
}

export interface RunOptions extends Options {
  /** Stops the run, which then ends as `stopped`. */
  signal?: AbortSignal;
  /** Called with the result so far when the run starts, and whenever it changes. */
  onProgress?(result: RunResult): void;
}

export interface GoalOptions extends RunOptions {
  /** A folder in the checkout. Default: this process's. */
  cwd?: string;
  /** A goal file. The keys given override the file's. */
  file?: string;
  /** The id of a run, or a ref, whose commit to start from. */
  from?: string;
  /** Returns at once, while a process of its own drives the run. `waitForRuns` gives the result. */
  detach?: boolean;
  /** An issue on GitHub that says what is to be done. */
  issue?: number;
  /** Opens a pull request when the goal is met. */
  openPr?: boolean;
  /** The issue and the pull request are in the repository that `origin` is a fork of. */
  upstream?: boolean;
  /** Runs the goal on the fleet's workers, and waits for it. `uncommitted` also sends the uncommitted work. */
  fleet?: boolean | 'uncommitted';
}

/** Every function takes these, so that one object can serve all of a program's calls. */
const COMMON_OPTIONS = ['env', 'cwd', 'signal', 'onProgress'];

function requireKnownOptions<Given extends object>(options: Given, ...own: (keyof Given & string)[]): void {
  const known: string[] = [...own, ...COMMON_OPTIONS];
  const unknown = Object.entries(options).find(([key, value]) => value !== undefined && !known.includes(key));
  if (unknown) throw new InputError(`The options: ${describeUnknownKey(unknown[0], known)}`);
}

function createWatcher({ signal, onProgress, env }: RunOptions): Watcher {
  return {
    signal,
    stop: (id) => usingHost({ env }, (host) => stopping.stopRun(host, id, 'It was stopped.')),
    ...(onProgress && {
      onStart: (state) => onProgress(buildRunResult(state)),
      onEvent: (_, state) => onProgress(buildRunResult(state)),
    }),
  };
}

function usingHost<T>({ env = process.env }: Options, work: (host: Host) => Promise<T>): Promise<T> {
  return withHost(env, work);
}

/** Runs a command on a run. If the run belongs to a loop, its result is then recorded for that loop. */
function controlRun(options: Options, work: (host: Host) => Promise<RunState>): Promise<RunState> {
  return usingHost(options, async (host) => recordResultOfRun(host, await work(host)));
}

/** Runs a goal to its end. Every outcome is returned as a result. Bad input throws an `InputError`. */
export async function runGoal(goal: GoalInput, options: GoalOptions = {}): Promise<RunResult> {
  requireKnownOptions(options, 'file', 'from', 'detach', 'issue', 'openPr', 'upstream', 'fleet');
  const { cwd = process.cwd(), env = process.env, file, from, issue, openPr, upstream } = options;
  const fleet = options.fleet === true ? 'commits' : options.fleet || undefined;
  await steer.requirePersonAt(env, 'start a goal');
  const request = { cwd, file, from, issue, openPr, upstream, fleet, given: goal } as const;
  if (!options.detach) return buildRunResult(await startRun({ ...request, env }, createWatcher(options)));
  const id = await startDetached(env, { kind: 'goal', ...request });
  return usingHost(options, (host) => read.findRun(host, id));
}

/** The results in the order of `ids`, once none of the runs is going on. `signal` only ends the wait. */
export async function waitForRuns(
  ids: string[],
  options: Options & { signal?: AbortSignal } = {},
): Promise<RunResult[]> {
  requireKnownOptions(options);
  return usingHost(options, (host) => waiting.waitForRuns(host, ids, options.signal));
}

/** More work on a run that has ended. `budget` is what this revision may use. */
export async function reviseRun(
  id: string,
  text: string,
  options: RunOptions & { budget?: BudgetInput; unprotect?: string[] } = {},
): Promise<RunResult> {
  requireKnownOptions(options, 'budget', 'unprotect');
  const { budget, unprotect } = options;
  return buildRunResult(
    await controlRun(options, (host) =>
      control.reviseRun(host, id, text, { budget, unprotect }, createWatcher(options)),
    ),
  );
}

/** Brings met runs onto a branch. A run that cannot land is listed in `failed`, and does not throw. */
export async function landRuns(
  ids: string[],
  options: RunOptions & { cwd?: string; onto?: string; push?: boolean } = {},
): Promise<LandingResult> {
  requireKnownOptions(options, 'onto', 'push');
  const { cwd = process.cwd(), onto, push } = options;
  return landingResult(
    await usingHost(options, (host) => landing.landRuns(host, { cwd, ids, onto, push }, createWatcher(options))),
  );
}

export async function openPullRequest(
  id: string,
  options: RunOptions & { onto?: string; upstream?: boolean } = {},
): Promise<RunResult> {
  requireKnownOptions(options, 'onto', 'upstream');
  return buildRunResult(
    await controlRun(options, (host) => control.openPullRequest(host, id, options, createWatcher(options))),
  );
}

export async function resumeRun(
  id: string,
  options: RunOptions & { budget?: BudgetInput; note?: string; unprotect?: string[] } = {},
): Promise<RunResult> {
  requireKnownOptions(options, 'budget', 'note', 'unprotect');
  const { budget, note, unprotect } = options;
  return buildRunResult(
    await controlRun(options, (host) =>
      control.resumeRun(host, id, { budget, note, unprotect }, createWatcher(options)),
    ),
  );
}

export async function approveRun(id: string, options: RunOptions = {}): Promise<RunResult> {
  requireKnownOptions(options);
  return buildRunResult(await controlRun(options, (host) => control.approveRun(host, id, createWatcher(options))));
}

export async function rejectRun(id: string, options: Options & { reason?: string } = {}): Promise<RunResult> {
  requireKnownOptions(options, 'reason');
  return buildRunResult(await controlRun(options, (host) => control.rejectRun(host, id, options.reason)));
}

export async function stopRun(id: string, options: Options = {}): Promise<RunResult> {
  requireKnownOptions(options);
  await steer.requirePersonAt(options.env ?? process.env, 'stop a run');
  return buildRunResult(await controlRun(options, (host) => stopping.stopRun(host, id)));
}

export interface LoopOptions extends Options {
  /** A folder in the checkout. Default: this process's. */
  cwd?: string;
  /** Stops the runs, which resume at the loop's next fire. */
  signal?: AbortSignal;
}

/** Fires a loop once, or until nothing is left to try. A source that fails throws an `OutsideError`. */
export async function fireLoop(
  name: string,
  options: LoopOptions & { untilEmpty?: boolean } = {},
): Promise<{ runs: RunResult[]; skipped: Skip[] }> {
  requireKnownOptions(options, 'untilEmpty');
  const fire = options.untilEmpty ? fireUntilEmpty : fireByHand;
  const { cwd = process.cwd(), env = process.env, signal } = options;
  await steer.requirePersonAt(env, 'fire a loop');
  const { runs, skipped, error } = await withProject(cwd, env, { signal }, (project) => fire(project, name));
  if (error !== undefined) throw error;
  return { runs: runs.map(buildRunResult), skipped };
}

export async function listLoops(options: LoopOptions = {}): Promise<LoopStatus[]> {
  requireKnownOptions(options);
  const { cwd = process.cwd(), env = process.env } = options;
  return withProject(cwd, env, {}, readLoopStatuses);
}

/** Sends a note to the later turns of an active run. */
export async function noteRun(id: string, text: string, options: Options = {}): Promise<void> {
  requireKnownOptions(options);
  await steer.requirePersonAt(options.env ?? process.env, 'send this note');
  await usingHost(options, (host) => steer.noteRun(host, id, text));
}

/** Newest first. */
export async function listRuns(options: Options & { limit?: number } = {}): Promise<RunResult[]> {
  requireKnownOptions(options, 'limit');
  return usingHost(options, (host) => read.listRuns(host, { limit: options.limit }));
}

export async function showRun(id: string, options: Options = {}): Promise<RunResult & RunDetail> {
  requireKnownOptions(options);
  const { state, result } = await usingHost(options, (host) => read.readRunToShow(host, id));
  return { ...result, ...buildRunDetail(state) };
}

/** The change, as a patch that `git apply` takes. */
export async function diffRun(id: string, options: Options & { turn?: number } = {}): Promise<string> {
  requireKnownOptions(options, 'turn');
  const { patch } = await usingHost(options, (host) => changes.diffRun(host, id, { turn: options.turn, binary: true }));
  return patch.toString();
}

/** Brings the change into the run's checkout and returns the files written. A conflict throws, and writes nothing. */
export async function applyRun(id: string, options: Options & { turn?: number } = {}): Promise<string[]> {
  requireKnownOptions(options, 'turn');
  await steer.requirePersonAt(options.env ?? process.env, 'apply a change');
  const { files } = await usingHost(options, (host) => changes.applyRun(host, id, options.turn));
  return files;
}
