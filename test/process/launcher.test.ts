import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runProgram, withLauncher } from '../../src/process/launcher.ts';
import { tempFolder, until } from '../support/project.ts';

const sh = (script, more = {}) =>
  runProgram({
    program: '/bin/sh',
    args: ['-c', script],
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    timeoutMs: 60_000,
    ...more,
  });
const pidIn = (folder) => Number(fs.readFileSync(`${folder}/pid`, 'utf8'));
const parent = async () => Number((await sh('echo $PPID')).stdout);

describe.each([
  ['by itself', (work) => work()],
  ['through a launcher', withLauncher],
])('a program that is run %s', (_, within) => {
  test('has its folder, variables and bytes, whatever runs beside it', () =>
    within(async () => {
      const cwd = tempFolder();
      const input = randomBytes(5_000_000);
      const [slow, quick] = await Promise.all([
        sh('sleep 0.2; cat', { input }),
        sh('cat; echo "$PWD $A$B$HOME"; echo no >&2; exit 3', { cwd, env: { A: '$(id)', B: undefined } }),
      ]);
      expect([slow.code, slow.stdout.equals(input)]).toEqual([0, true]);
      expect(quick).toEqual({ code: 3, stdout: Buffer.from(`${cwd} $(id)\n`), stderr: 'no\n' });
    }));

  test('is ended at its timeout, and says why it cannot start', () =>
    within(async () => {
      expect(await sh('sleep 60', { timeoutMs: 100 })).toMatchObject({
        code: -1,
        timedOut: true,
        stderr: expect.stringContaining('no answer'),
      });
      await expect(sh('true', { cwd: '/no/such/folder' })).rejects.toMatchObject({ code: 'ENOENT' });
      await expect(sh('x'.repeat(3_000_000))).rejects.toMatchObject({ code: 'E2BIG' });
    }));
});

test('a launcher outlasts SIGTERM, is replaced after a kill, and ends with the work', async () => {
  const last = await withLauncher(async () => {
    const first = await parent();
    expect(first).not.toBe(process.pid);
    expect((await sh('kill $PPID; sleep 0.2')).code).toBe(0);
    expect(await parent()).toBe(first);
    const cwd = tempFolder();
    const orphan = await sh('sleep 1; echo $$ > pid; kill -9 $PPID; sleep 600', { cwd });
    expect(orphan).toMatchObject({ code: -1, stderr: expect.stringContaining('has ended') });
    await until(() => !isThere(pidIn(cwd)), 'its program to end');
    const second = await parent();
    expect([first, process.pid]).not.toContain(second);
    return second;
  });
  await until(() => !isThere(last), 'the launcher to end');
  expect(await parent()).toBe(process.pid);
});

test('what a launcher has started ends with it', async () => {
  const cwd = tempFolder();
  await withLauncher(async () => {
    void sh('echo $$ > id; mv id pid; sleep 600', { cwd });
    await until(() => fs.existsSync(`${cwd}/pid`), 'the program');
  });
  await until(() => !isThere(pidIn(cwd)), 'the program to end');
});

function isThere(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
