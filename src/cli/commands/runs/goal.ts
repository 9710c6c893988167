// The commands that drive a run or decide on it.

import type { RunState } from '../../../core/journal/state.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { formatList, oneLine } from '../../../core/shared/text.ts';
import { recordResultOfRun } from '../../../loops/follow-up/record-result.ts';
import { type Host, withHost } from '../../../runs/host.ts';
import { approveRun, rejectRun, resumeRun, stopRun } from '../../../runs/lifecycle/control.ts';
import { startRun } from '../../../runs/lifecycle/start.ts';
import { parseCountFlag } from '../../count-flag.ts';
import { type CommandOptions, locateByFlag, readGoalFlags } from '../../flags.ts';
import { noteOnStderr } from '../../observe.ts';
import { printRunResult, watchRun } from '../../watch.ts';

/** Runs a person's command on a run. If the run belongs to a loop, the loop records the result at once. */
function commandRun(work: (host: Host) => Promise<RunState>): Promise<RunState> {
  return withHost(process.env, async (host) => recordResultOfRun(host, await work(host), { onNote: noteOnStderr }));
}

export async function goal([text, ...extraArguments]: string[], options: CommandOptions): Promise<void> {
  if (extraArguments.length > 0) {
    const words = formatList(
      extraArguments.map((word) => `"${oneLine(word, 40)}"`),
      3,
    );
    throw new InputError(
      `Expected one goal, and found ${words} after it. Put the goal, each command and each glob in quotes, and repeat a flag to give it several values.`,
    );
  }
  const given = { ...readGoalFlags(options), text };
  const sentToFleet = options.sendUncommitted ? 'uncommitted' : 'commits';
  const request = {
    cwd: process.cwd(),
    env: process.env,
    file: options.file as string | undefined,
    given,
    locate: locateByFlag,
    issue: parseCountFlag('--issue', (options.issue as string | undefined)?.replace(/^#/, '')),
    openPr: Boolean(options.openPr),
    fleet: options.fleet ? sentToFleet : undefined,
  } as const;
  if (!options.fleet && (options.sendUncommitted || options.detach))
    throw new InputError('--send-uncommitted and --detach go with --fleet.');
  if (options.queue) {
    printRunResult(options, await startRun({ ...request, queue: true }, {}));
    process.exitCode = 0;
    return;
  }
  await watchRun(options, (watcher) => startRun(request, watcher));
}

export async function resume(id: string, options: CommandOptions): Promise<void> {
  const { budget, env, unprotect } = readGoalFlags(options);
  const resumption = { budget, env, unprotect, note: options.note as string | undefined, locate: locateByFlag };
  await watchRun(options, (watcher) => commandRun((host) => resumeRun(host, id, resumption, watcher)));
}

export async function approve(id: string, options: CommandOptions): Promise<void> {
  await watchRun(options, (watcher) =>
    commandRun((host) => approveRun(host, id, watcher, options.seen as string | undefined)),
  );
}

export async function reject(id: string, options: CommandOptions): Promise<void> {
  printRunResult(options, await commandRun((host) => rejectRun(host, id, options.reason as string | undefined)));
  process.exitCode = 0;
}

export async function stop(id: string, options: CommandOptions): Promise<void> {
  printRunResult(options, await commandRun((host) => stopRun(host, id)));
  process.exitCode = 0;
}
