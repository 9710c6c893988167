// Tests that need a program which not every machine has. CI installs them all, so there none is skipped.
import { spawnSync } from 'node:child_process';
import { test } from 'vitest';

/** `test`, where this command succeeds with the tests' PATH. */
export function testWith(program, ...args) {
  const works = spawnSync(program, args, { env: { PATH: '/usr/bin:/bin' } }).status === 0;
  return test.skipIf(!works && !process.env.CI);
}

export const confinedTest = testWith('bwrap', '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true');
