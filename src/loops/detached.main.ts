// The process of a detached run. It writes the run's id or an error to stdout, and then closes stdout.
// This file is in the loops layer because a run's loop must record the run's ending.
import fs from 'node:fs';
import { json } from 'node:stream/consumers';
import type { RunState } from '../core/journal/state.ts';
import { errorMessage, InputError } from '../core/shared/errors.ts';
import { type Watcher, withHost } from '../runs/host.ts';
import { approveRun, resumeRun } from '../runs/lifecycle/control.ts';
import type { DetachedReply, DetachedTask } from '../runs/lifecycle/detach.ts';
import { startRun } from '../runs/lifecycle/start.ts';
import { recordResultOfRun } from './follow-up/record-result.ts';

let answered = false;
function answer(receipt: DetachedReply): void {
  if (answered) return;
  answered = true;
  fs.writeSync(1, JSON.stringify(receipt));
  fs.closeSync(1);
  // This takes file descriptor 1 again, so that no file that the run opens later becomes stdout.
  fs.openSync('/dev/null', 'w');
}

function perform(task: DetachedTask, watcher: Watcher): Promise<RunState> {
  if (task.kind === 'goal') return startRun({ ...task, env: process.env }, watcher);
  return withHost(process.env, async (host) => {
    const state =
      task.kind === 'resume'
        ? await resumeRun(host, task.id, task, watcher)
        : await approveRun(host, task.id, watcher, task.seen);
    return recordResultOfRun(host, state);
  });
}

const stopper = new AbortController();
process.title = 'pawl';
process.on('SIGTERM', () => stopper.abort('It was stopped by SIGTERM.'));
await perform((await json(process.stdin)) as DetachedTask, {
  signal: stopper.signal,
  detaches: true,
  onStart: ({ id }) => answer({ id }),
}).then(
  ({ id }) => answer({ id }),
  (error) => answer({ error: errorMessage(error), input: error instanceof InputError }),
);
