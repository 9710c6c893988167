// `--detach`: another process drives the run, and this one prints it as it stands.

import type { RunState } from '../core/journal/state.ts';
import type { Host } from '../runs/host.ts';
import { withHost } from '../runs/host.ts';
import { stopRun } from '../runs/lifecycle/control.ts';
import type { DetachedTask } from '../runs/lifecycle/detach.ts';
import { startDetached } from '../runs/lifecycle/detach.ts';
import { readRun } from '../runs/queries/runs.ts';
import type { CommandOptions } from './flags.ts';
import { styleFor } from './output.ts';
import { listenForStop } from './signals.ts';
import { warningLine } from './view/live/progress.ts';
import { headerLines } from './view/run/goal.ts';
import { printRunResult } from './watch.ts';

/** One Ctrl-C is meant for all the runs that a command names. */
let stopSignal: AbortSignal | undefined;

export async function detach(host: Host, task: DetachedTask): Promise<RunState> {
  stopSignal ??= listenForStop(['SIGINT', 'SIGTERM']).signal;
  const id = await startDetached(process.env, task, undefined, stopSignal);
  // The run may have begun before the signal reached its process.
  if (stopSignal.aborted) return stopRun(host, id, stopSignal.reason);
  return (await readRun(host, id)).state;
}

export async function detachAndPrint(options: CommandOptions, task: DetachedTask): Promise<void> {
  const state = await withHost(process.env, (host) => detach(host, task));
  const style = styleFor(process.stderr);
  const header = [...headerLines(state, style), ...state.work.warnings.map((text) => warningLine(text, style))];
  process.stderr.write(`${header.join('\n')}\n`);
  printRunResult(options, state);
  if (!stopSignal?.aborted) process.exitCode = 0;
}
