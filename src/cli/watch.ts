import { EXIT_CODES } from '../core/journal/ending.ts';
import type { RunState } from '../core/journal/state.ts';
import { resultOf } from '../core/views/result.ts';
import { type Watcher, withHost } from '../runs/host.ts';
import { stopRun } from '../runs/lifecycle/control.ts';
import type { Options } from './flags.ts';
import { answer, isTerminal, styleFor } from './output.ts';
import { consentOnTerminal } from './prompts/consent.ts';
import { BY_CTRL_C, onStopSignal } from './signals.ts';
import { contractLines } from './view/goal.ts';
import type { Display } from './view/live/display.ts';
import { plainDisplay } from './view/live/plain-display.ts';
import { progressLines, warningLine } from './view/live/progress.ts';
import { endingLines } from './view/result.ts';

/** Shows a run's progress on stderr while `work` drives it, then prints its result and sets the exit code. */
export async function watchRun(options: Options, work: (watcher: Watcher) => Promise<RunState>): Promise<RunState> {
  const style = styleFor(process.stderr);
  const onTerminal = isTerminal(process.stderr);
  const display = onTerminal ? (await import('./view/live/live-display.ts')).liveDisplay(style) : plainDisplay(style);
  const mayAsk = onTerminal && process.stdin.isTTY && !options.yes && !options.json;
  const consent = consentOnTerminal(options);
  const signal = onStopSignal();
  const watcher: Watcher = {
    signal,
    hasLeft: () => signal.reason !== BY_CTRL_C,
    detaches: Boolean(options.detach),
    stop: (id) => withHost(process.env, (host) => stopRun(host, id, BY_CTRL_C)),
    // What was found while the run was drafted is in its journal before anyone listens.
    onStart: (state) =>
      display.print(
        [...contractLines(state, style), ...state.work.warnings.map((text) => warningLine(text, style))],
        state,
      ),
    onEvent: (entry, state) => display.print(progressLines(entry, state, style), state),
    onActivity: display.activity,
    askConsent: consent && ((fault, file) => whilePaused(display, () => consent(fault, file))),
    ask: mayAsk
      ? async (question, over) =>
          (await import('./prompts/run-questions.ts')).askOnTerminal(question, over, display, style)
      : undefined,
  };
  // The command line may hold holdouts, and any process can read it.
  process.title = 'pawl';
  const state = await work(watcher).finally(display.close);
  printEnding(options, state);
  if (options.detach) process.exitCode = 0;
  return state;
}

function whilePaused<T>(display: Display, work: () => Promise<T>): Promise<T> {
  return work().finally(display.pause());
}

export function printEnding(options: Options, state: RunState): void {
  const result = resultOf(state);
  answer(options, result, (style) => ['', ...endingLines(state, result, style)]);
  process.exitCode = result.outcome === null ? 1 : EXIT_CODES[result.outcome];
}
