// The process of a detached run. It answers on stdout with the run's id or with what was wrong, and then closes that.
import fs from 'node:fs';
import { json } from 'node:stream/consumers';
import { errorMessage } from '../core/errors.ts';
import { type GoalRequest, startRun } from './start.ts';

let answered = false;
function answer(value: object): void {
  if (answered) return;
  answered = true;
  fs.writeSync(1, JSON.stringify(value));
  fs.closeSync(1);
  // Takes the lowest free number, so that no file of the run becomes stdout.
  fs.openSync('/dev/null', 'w');
}

const stopper = new AbortController();
process.title = 'pawl';
process.on('SIGTERM', () => stopper.abort('It was stopped by SIGTERM.'));
const request = (await json(process.stdin)) as Pick<GoalRequest, 'cwd' | 'given'>;
await startRun({ ...request, env: process.env }, { signal: stopper.signal, onStart: ({ id }) => answer({ id }) }).catch(
  (error) => answer({ error: errorMessage(error) }),
);
