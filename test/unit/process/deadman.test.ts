import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startDeadman } from '../../../src/process/cleanup/deadman.ts';
import { findMarked, markedEnv, newMark } from '../../../src/process/cleanup/mark.ts';
import { tempFolder } from '../../support/project.ts';

async function guarded() {
  const mark = newMark();
  const child = spawn('sleep', ['600'], { env: markedEnv({ PATH: '/usr/bin:/bin' }, mark) });
  await once(child, 'spawn');
  onTestFinished(() => void child.kill());
  return { mark, dismiss: startDeadman(mark, path.join(tempFolder(), 'alive'), 500) };
}

/** Blocks this thread, which stops its heartbeat. */
const freeze = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test('a freeze ends the processes of a run with a deadman, but not after the deadman was stopped', async () => {
  const gone = await guarded();
  const kept = await guarded();
  gone.dismiss();
  for (let tries = 0; tries < 300 && findMarked(kept.mark).length > 0; tries++) freeze(100);
  freeze(500);
  kept.dismiss();
  expect([kept, gone].map(({ mark }) => findMarked(mark).length)).toEqual([0, 1]);
});
