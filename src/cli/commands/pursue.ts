// The commands that drive a run or decide on it.
import { InputError } from '../../core/errors.ts';
import { listOf, oneLine } from '../../core/text.ts';
import { approveRun, rejectRun, resumeRun, stopRun } from '../../runs/control.ts';
import { withHost } from '../../runs/host.ts';
import { startRun } from '../../runs/start.ts';
import { byFlag, inputOf, type Options } from '../flags.ts';
import { printEnding, watchRun } from '../watch.ts';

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
  };
  await watchRun(options, (watcher) => startRun(request, watcher));
}

export async function resume(id: string, options: Options): Promise<void> {
  const resumption = { budget: inputOf(options).budget, note: options.note as string | undefined, locate: byFlag };
  await watchRun(options, (watcher) => withHost(process.env, (host) => resumeRun(host, id, resumption, watcher)));
}

export async function approve(id: string, options: Options): Promise<void> {
  await watchRun(options, (watcher) => withHost(process.env, (host) => approveRun(host, id, watcher)));
}

export async function reject(id: string, options: Options): Promise<void> {
  printEnding(
    options,
    await withHost(process.env, (host) => rejectRun(host, id, options.reason as string | undefined)),
  );
  process.exitCode = 0;
}

export async function stop(id: string, options: Options): Promise<void> {
  printEnding(options, await withHost(process.env, (host) => stopRun(host, id)));
  process.exitCode = 0;
}
