import { exitCodeOf } from '../core/journal/ending.ts';
import type { RunState } from '../core/journal/state.ts';
import { buildRunResult } from '../core/views/result.ts';
import { type Watcher, withHost } from '../runs/host.ts';
import { stopRun } from '../runs/lifecycle/stop.ts';
import type { CommandOptions } from './flags.ts';
import { isTerminal, printOutput, styleFor } from './output.ts';
import { consentOnTerminal } from './prompts/consent.ts';
import { listenForStop, STOP_REASONS } from './signals.ts';
import type { Display } from './view/live/display.ts';
import { openDisplay } from './view/live/open-display.ts';
import { progressLines, warningLine } from './view/live/progress.ts';
import { headerLines } from './view/run/goal.ts';
import { resultLines } from './view/run/result.ts';

/** Shows a run's progress on stderr while `work` drives it, then prints its result and sets the exit code. */
export async function watchRun(
  options: CommandOptions,
  work: (watcher: Watcher) => Promise<RunState>,
): Promise<RunState> {
  const state = await showProgress(options, work);
  printRunResult(options, state);
  return state;
}

/** Ctrl-C stops a run. If the terminal closes, a run here goes on, and a run of the fleet is no longer followed. */
export function signalsForRun(): Pick<Watcher, 'signal' | 'hasLeft' | 'stop'> {
  const { signal, received } = listenForStop(['SIGINT', 'SIGTERM']);
  const hangUp = listenForStop(['SIGHUP']).signal;
  return {
    signal,
    hasLeft: () => hangUp.aborted || received() === 'SIGTERM',
    stop: (id) => withHost(process.env, (host) => stopRun(host, id, STOP_REASONS.SIGINT)),
  };
}

export async function showProgress<T>(options: CommandOptions, work: (watcher: Watcher) => Promise<T>): Promise<T> {
  const style = styleFor(process.stderr);
  const display = await openDisplay(style);
  process.once('SIGHUP', display.close);
  const mayAsk = isTerminal(process.stderr) && process.stdin.isTTY && !options.yes && !options.json;
  const consent = consentOnTerminal(options);
  const ask: Watcher['ask'] = async (question, cancelled) => {
    const { askOnTerminal } = await import('./prompts/run-questions.ts');
    return askOnTerminal(question, cancelled, display, style);
  };
  const watcher: Watcher = {
    ...signalsForRun(),
    onWait: (why) => process.stderr.write(`${warningLine(why, style)}\n`),
    // Warnings from planning the run are in the journal before `onEvent` is first called, so they are printed here.
    onStart: (state) =>
      display.print(
        [...headerLines(state, style), ...state.work.warnings.map((text) => warningLine(text, style))],
        state,
      ),
    onEvent: (entry, state) => display.print(progressLines(entry, state, style), state),
    onActivity: display.activity,
    askConsent: consent && ((error, file) => whilePaused(display, () => consent(error, file))),
    ask: mayAsk ? ask : undefined,
  };
  // Hides the command line, which may contain holdouts and which any process can read.
  process.title = 'pawl';
  return work(watcher).finally(display.close);
}

function whilePaused<T>(display: Display, work: () => Promise<T>): Promise<T> {
  return work().finally(display.pause());
}

export function printRunResult(options: CommandOptions, state: RunState, result = buildRunResult(state)): void {
  printOutput(options, result, (style) => ['', ...resultLines(state, result, style)]);
  process.exitCode = exitCodeOf(result);
}
