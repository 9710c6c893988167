// A command that takes several ids. With one id it prints one run, as the other commands do, and with more a list.

import pLimit from 'p-limit';
import { exitCodeOf } from '../core/journal/ending.ts';
import type { RunState } from '../core/journal/state.ts';
import { buildRunResult } from '../core/views/result.ts';
import type { Host, Watcher } from '../runs/host.ts';
import { withHost } from '../runs/host.ts';
import { findRun } from '../runs/queries/runs.ts';
import { toErrorJson } from './commands/error.ts';
import type { CommandOptions } from './flags.ts';
import { printerByRun } from './observe.ts';
import { printOutput, styleFor } from './output.ts';
import { consentOnTerminal } from './prompts/consent.ts';
import { row } from './view/layout.ts';
import { progressLines } from './view/live/progress.ts';
import { headerLines } from './view/run/goal.ts';
import { outcomeLine } from './view/runs.ts';
import { signalsForRun } from './watch.ts';

export type RunWork = (host: Host, id: string, watcher: Watcher) => Promise<RunState>;

type Answer = { id: string; state: RunState } | { id: string; error: unknown };

/** A mistyped id is refused before any run is touched. After that, a run that refuses does not stop the others. */
export async function commandSeveral(
  ids: readonly string[],
  options: CommandOptions,
  work: RunWork,
  watcher: Watcher = {},
): Promise<void> {
  const answers = await withHost(process.env, async (host) => {
    const runs = await Promise.all([...new Set(ids)].map((id) => findRun(host, id)));
    // The runs of loops may need the same branch, so they go one at a time.
    const inTurn = pLimit(1);
    const command = (id: string): Promise<Answer> =>
      work(host, id, watcher).then(
        (state) => ({ id, state }),
        (error: unknown) => ({ id, error }),
      );
    return Promise.all(runs.map(({ id, loop }) => (loop ? inTurn(command, id) : command(id))));
  });
  const values = answers.map((answer) =>
    'state' in answer ? buildRunResult(answer.state) : { id: answer.id, error: toErrorJson(answer.error) },
  );
  printOutput(options, values, (style) =>
    values.map((value) =>
      'error' in value ? row(style.red(value.id), value.error.message) : outcomeLine(value, style),
    ),
  );
  const codes = values.map((value) => {
    if ('error' in value) return value.error.kind === 'input' ? 2 : 1;
    return watcher.onEvent || watcher.signal?.aborted ? exitCodeOf(value) : 0;
  });
  process.exitCode = codes.find((code) => code !== 0) ?? 0;
}

/** Prints the progress of several runs at once, each part under its run's id. */
export function sharedWatcher(options: CommandOptions): Watcher {
  const style = styleFor(process.stderr);
  const print = printerByRun(style);
  return {
    ...signalsForRun(),
    askConsent: consentOnTerminal(options),
    onStart: (state) => print(state.id, headerLines(state, style).slice(0, 1), true),
    onEvent: (entry, state) => print(state.id, progressLines(entry, state, style)),
  };
}
