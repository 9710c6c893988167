// The commands that drive a run or decide on it.

import type { RunState } from '../../../core/journal/state.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { listOf, oneLine } from '../../../core/shared/text.ts';
import { settleAfter } from '../../../loops/follow-up/record-result.ts';
import { type Host, withHost } from '../../../runs/host.ts';
import { approveRun, rejectRun, resumeRun, stopRun } from '../../../runs/lifecycle/control.ts';
import { startRun } from '../../../runs/lifecycle/start.ts';
import { byFlag, inputOf, type Options } from '../../flags.ts';
import { countFlag } from '../../numbers.ts';
import { noteOnStderr } from '../../observe.ts';
import { printEnding, watchRun } from '../../watch.ts';

/** A loop takes note at once of what a person does to one of its runs. */
function onRun(work: (host: Host) => Promise<RunState>): Promise<RunState> {
  return withHost(process.env, async (host) => settleAfter(host, await work(host), { onNote: noteOnStderr }));
}

export async function goal([text, ...stray]: string[], options: Options): Promise<void> {
  if (stray.length > 0) {
    const words = listOf(
      stray.map((word) => `"${oneLine(word, 40)}"`),
      3,
    );
    throw new InputError(
      `Expected one goal, and found ${words} after it. Put the goal, each command and each glob in quotes, and repeat a flag to give it several values.`,
    );
  }
  const given = { ...inputOf(options), text };
  const request = {
    cwd: process.cwd(),
    env: process.env,
    file: options.file as string | undefined,
    given,
    locate: byFlag,
    issue: countFlag('--issue', (options.issue as string | undefined)?.replace(/^#/, '')),
    openPr: Boolean(options.openPr),
    fleet: options.fleet ? (options.sendUncommitted ? 'uncommitted' : 'commits') : undefined,
  } as const;
  if (!options.fleet && (options.sendUncommitted || options.detach))
    throw new InputError('--send-uncommitted and --detach go with --fleet.');
  if (options.queue) {
    printEnding(options, await startRun({ ...request, queue: true }, {}));
    process.exitCode = 0;
    return;
  }
  await watchRun(options, (watcher) => startRun(request, watcher));
}

export async function resume(id: string, options: Options): Promise<void> {
  const { budget, env } = inputOf(options);
  const resumption = { budget, env, note: options.note as string | undefined, locate: byFlag };
  await watchRun(options, (watcher) => onRun((host) => resumeRun(host, id, resumption, watcher)));
}

export async function approve(id: string, options: Options): Promise<void> {
  await watchRun(options, (watcher) =>
    onRun((host) => approveRun(host, id, watcher, options.seen as string | undefined)),
  );
}

export async function reject(id: string, options: Options): Promise<void> {
  printEnding(options, await onRun((host) => rejectRun(host, id, options.reason as string | undefined)));
  process.exitCode = 0;
}

export async function stop(id: string, options: Options): Promise<void> {
  printEnding(options, await onRun((host) => stopRun(host, id)));
  process.exitCode = 0;
}
