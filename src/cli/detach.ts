// `--detach`: another process drives the run, and this one prints it as it stands.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { endingOf } from '../core/journal/selectors.ts';
import type { RunState } from '../core/journal/state.ts';
import type { Host } from '../runs/host.ts';
import { withHost } from '../runs/host.ts';
import type { DetachedTask } from '../runs/lifecycle/detach.ts';
import { startDetached } from '../runs/lifecycle/detach.ts';
import { stopRun } from '../runs/lifecycle/stop.ts';
import { readRun } from '../runs/queries/runs.ts';
import type { CommandOptions } from './flags.ts';
import { styleFor } from './output.ts';
import { commandSeveral } from './several.ts';
import { listenForStop } from './signals.ts';
import { warningLine } from './view/live/progress.ts';
import { headerLines } from './view/run/goal.ts';
import { printRunResult } from './watch.ts';

async function detach(host: Host, task: DetachedTask, signal: AbortSignal): Promise<RunState> {
  const id = await startDetached(process.env, task, undefined, signal);
  // Node handles a signal after the input that came with it.
  await yieldToEventLoop();
  // The run may have begun before the signal reached its process.
  return signal.aborted ? stopRun(host, id, signal.reason) : (await readRun(host, id)).state;
}

/** One Ctrl-C is meant for all the runs. */
export function detachSeveral(
  ids: readonly string[],
  options: CommandOptions,
  task: (id: string) => DetachedTask,
): Promise<void> {
  const { signal } = listenForStop(['SIGINT', 'SIGTERM']);
  return commandSeveral(ids, options, (host, id) => detach(host, task(id), signal), { signal });
}

export async function detachAndPrint(options: CommandOptions, task: DetachedTask): Promise<void> {
  const { signal } = listenForStop(['SIGINT', 'SIGTERM']);
  const state = await withHost(process.env, (host) => detach(host, task, signal));
  const style = styleFor(process.stderr);
  const header = [...headerLines(state, style), ...state.work.warnings.map((text) => warningLine(text, style))];
  process.stderr.write(`${header.join('\n')}\n`);
  printRunResult(options, state);
  if (!signal.aborted || !endingOf(state)) process.exitCode = 0;
}
