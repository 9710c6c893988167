// The commands that drive a run or decide on it.

import { validateGoal } from '../../../config/parse/validate.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { recordResultOfRun } from '../../../loops/follow-up/result-of-run.ts';
import { withHost } from '../../../runs/host.ts';
import type { ResumeOptions } from '../../../runs/lifecycle/control.ts';
import { approveRun, checkResumeOptions, rejectRun, resumeRun, reviseRun } from '../../../runs/lifecycle/control.ts';
import type { DetachedTask } from '../../../runs/lifecycle/detach.ts';
import { startRun } from '../../../runs/lifecycle/start.ts';
import { stopRun } from '../../../runs/lifecycle/stop.ts';
import { parseCountFlag } from '../../count-flag.ts';
import { detachAndPrint, detachSeveral } from '../../detach.ts';
import { type CommandOptions, locateByFlag, onlyText, readGoalFlags } from '../../flags.ts';
import { noteOnStderr } from '../../observe.ts';
import type { RunWork } from '../../several.ts';
import { commandSeveral, sharedWatcher } from '../../several.ts';
import { printRunResult, watchRun } from '../../watch.ts';

/** If the run belongs to a loop, the loop records the result of a person's command at once. */
function recorded(work: RunWork): RunWork {
  return async (host, id, watcher) => recordResultOfRun(host, await work(host, id, watcher), { onNote: noteOnStderr });
}

export async function goal(words: string[], options: CommandOptions): Promise<void> {
  const given = { ...readGoalFlags(options), text: onlyText(words) };
  const sentToFleet = options.sendUncommitted ? 'uncommitted' : 'commits';
  const request = {
    cwd: process.cwd(),
    file: options.file as string | undefined,
    given,
    from: options.from as string | undefined,
    issue: parseCountFlag('--issue', (options.issue as string | undefined)?.replace(/^#/, '')),
    openPr: Boolean(options.openPr),
    upstream: Boolean(options.upstream),
    fleet: options.fleet ? sentToFleet : undefined,
  } as const;
  if (!options.fleet && options.sendUncommitted) throw new InputError('--send-uncommitted goes with --fleet.');
  const here = { ...request, env: process.env, locate: locateByFlag };
  if (options.queue) {
    printRunResult(options, await startRun({ ...here, queue: true }, {}));
    process.exitCode = 0;
  } else if (options.detach) {
    validateGoal(given, locateByFlag);
    await detachAndPrint(options, { kind: 'goal', ...request });
  } else await watchRun(options, (watcher) => startRun(here, watcher));
}

/** Continues each run, here or with `--detach` in a process of its own. */
async function continueRuns(
  ids: readonly string[],
  options: CommandOptions,
  task: (id: string) => DetachedTask,
  work: RunWork,
): Promise<void> {
  const [id = ''] = ids;
  if (ids.length === 1 && options.detach) return detachAndPrint(options, task(id));
  if (options.detach) return detachSeveral(ids, options, task);
  if (ids.length > 1) return commandSeveral(ids, options, recorded(work), sharedWatcher(options));
  await watchRun(options, (watcher) => withHost(process.env, (host) => recorded(work)(host, id, watcher)));
}

function readResumeFlags(options: CommandOptions): Pick<ResumeOptions, 'budget' | 'env' | 'unprotect' | 'note'> {
  const { budget, env, unprotect } = readGoalFlags(options);
  const given = { budget, env, unprotect, note: options.note as string | undefined };
  checkResumeOptions({ ...given, locate: locateByFlag });
  return given;
}

export function resume(ids: string[], options: CommandOptions): Promise<void> {
  const given = readResumeFlags(options);
  return continueRuns(
    ids,
    options,
    (id) => ({ kind: 'resume', id, ...given }),
    (host, id, watcher) => resumeRun(host, id, given, watcher),
  );
}

export function revise(id: string, text: string, options: CommandOptions): Promise<void> {
  const given = readResumeFlags(options);
  return continueRuns(
    [id],
    options,
    () => ({ kind: 'revise', id, text, ...given }),
    (host, _, watcher) => reviseRun(host, id, text, given, watcher),
  );
}

export function approve(ids: string[], options: CommandOptions): Promise<void> {
  const seen = options.seen as string | undefined;
  if (seen !== undefined && ids.length > 1) throw new InputError('--seen is the time of one run, so it takes one id.');
  return continueRuns(
    ids,
    options,
    (id) => ({ kind: 'approve', id, seen }),
    (host, id, watcher) => approveRun(host, id, watcher, seen),
  );
}

/** For a command after which no run has work to do. It succeeds whatever the run's outcome is. */
async function endRuns(ids: readonly string[], options: CommandOptions, work: RunWork): Promise<void> {
  if (ids.length > 1) return commandSeveral(ids, options, recorded(work));
  printRunResult(options, await withHost(process.env, (host) => recorded(work)(host, ids[0] ?? '', {})));
  process.exitCode = 0;
}

export function reject(ids: string[], options: CommandOptions): Promise<void> {
  return endRuns(ids, options, (host, id) => rejectRun(host, id, options.reason as string | undefined));
}

export function stop(ids: string[], options: CommandOptions): Promise<void> {
  return endRuns(ids, options, (host, id) => stopRun(host, id));
}
