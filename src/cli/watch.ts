import { EXIT_CODES } from '../core/journal/ending.ts';
import type { RunState } from '../core/journal/state.ts';
import { buildRunResult } from '../core/views/result.ts';
import { type Watcher, withHost } from '../runs/host.ts';
import { stopRun } from '../runs/lifecycle/control.ts';
import type { CommandOptions } from './flags.ts';
import { isTerminal, printOutput, styleFor } from './output.ts';
import { consentOnTerminal } from './prompts/consent.ts';
import { listenForStop, STOP_REASONS } from './signals.ts';
import type { Display } from './view/live/display.ts';
import { plainDisplay } from './view/live/plain-display.ts';
import { progressLines, warningLine } from './view/live/progress.ts';
import { headerLines } from './view/run/goal.ts';
import { resultLines } from './view/run/result.ts';

/** Shows a run's progress on stderr while `work` drives it, then prints its result and sets the exit code. */
export async function watchRun(
  options: CommandOptions,
  work: (watcher: Watcher) => Promise<RunState>,
): Promise<RunState> {
  const style = styleFor(process.stderr);
  const onTerminal = isTerminal(process.stderr);
  const display = onTerminal ? (await import('./view/live/live-display.ts')).liveDisplay(style) : plainDisplay(style);
  const mayAsk = onTerminal && process.stdin.isTTY && !options.yes && !options.json;
  const consent = consentOnTerminal(options);
  const { signal, received } = listenForStop();
  const ask: Watcher['ask'] = async (question, cancelled) => {
    const { askOnTerminal } = await import('./prompts/run-questions.ts');
    return askOnTerminal(question, cancelled, display, style);
  };
  const watcher: Watcher = {
    signal,
    hasLeft: () => received() !== 'SIGINT',
    detaches: Boolean(options.detach),
    stop: (id) => withHost(process.env, (host) => stopRun(host, id, STOP_REASONS.SIGINT)),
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
  const state = await work(watcher).finally(display.close);
  printRunResult(options, state);
  if (options.detach) process.exitCode = 0;
  return state;
}

function whilePaused<T>(display: Display, work: () => Promise<T>): Promise<T> {
  return work().finally(display.pause());
}

export function printRunResult(options: CommandOptions, state: RunState): void {
  const result = buildRunResult(state);
  printOutput(options, result, (style) => ['', ...resultLines(state, result, style)]);
  process.exitCode = result.outcome === null ? 1 : EXIT_CODES[result.outcome];
}
