// The process of a detached run. It writes the run's id or an error to stdout, and then closes stdout.
// This file is in the loops layer because a run's loop must record the run's ending.

import fs from 'node:fs';
import { json } from 'node:stream/consumers';
import type { RunState } from '../core/journal/state.ts';
import { errorMessage, InputError } from '../core/shared/errors.ts';
import type { Host } from '../runs/host.ts';
import { type Watcher, withHost } from '../runs/host.ts';
import { approveRun, openPullRequest, resumeRun, reviseRun } from '../runs/lifecycle/control.ts';
import type { DetachedReply, DetachedTask } from '../runs/lifecycle/detach.ts';
import { landRuns } from '../runs/lifecycle/land.ts';
import { startRun } from '../runs/lifecycle/start.ts';
import { startConversationGoal, submitCheckout } from '../runs/outside/conversation.ts';
import { recordResultOfRun } from './follow-up/result-of-run.ts';

let answered = false;
function answer(receipt: DetachedReply): void {
  if (answered) return;
  answered = true;
  try {
    fs.writeSync(1, JSON.stringify(receipt));
  } catch {
    // The caller has been killed. The run is in the store, and goes on without it.
  }
  fs.closeSync(1);
  // This takes file descriptor 1 again, so that no file that the run opens later becomes stdout.
  fs.openSync('/dev/null', 'w');
}

function perform(task: DetachedTask & Pick<Host, 'actor'>, watcher: Watcher): Promise<RunState> {
  if (task.kind === 'goal') return startRun({ ...task, env: process.env }, watcher);
  return withHost(process.env, async (host) =>
    recordResultOfRun(host, await command({ ...host, actor: task.actor }, task, watcher)),
  );
}

function command(host: Host, task: Exclude<DetachedTask, { kind: 'goal' }>, watcher: Watcher): Promise<RunState> {
  switch (task.kind) {
    case 'resume':
      return resumeRun(host, task.id, task, watcher);
    case 'approve':
      return approveRun(host, task.id, watcher, task.seen);
    case 'revise':
      return reviseRun(host, task.id, task.text, task, watcher);
    case 'open-pr':
      return openPullRequest(host, task.id, task, watcher);
    case 'conversation':
      return startConversationGoal(host, task, watcher);
    case 'submit':
      return submitCheckout(host, task.id, task.said, watcher);
    case 'land':
      return landRuns(host, task, watcher);
  }
}

const stopper = new AbortController();
process.on('SIGTERM', () => stopper.abort('It was stopped by SIGTERM.'));
process.title = 'pawl';
const task = (await json(process.stdin)) as DetachedTask;
// The caller reports whether such a run is running or queued, so the answer waits until that is known.
const mayQueue = task.kind === 'goal' || task.kind === 'resume' || task.kind === 'revise';
const answerWithId = ({ id }: RunState): void => answer({ id });
await perform(task, {
  signal: stopper.signal,
  detaches: true,
  ...(mayQueue ? { onQueueChecked: answerWithId } : { onStart: answerWithId }),
}).then(answerWithId, (error) => answer({ error: errorMessage(error), input: error instanceof InputError }));
