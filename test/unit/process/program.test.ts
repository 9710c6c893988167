import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { readProcFile } from '../../../src/process/cleanup/mark.ts';
import { runProgram } from '../../../src/process/program.ts';
import { ROOT, tempFolder, until } from '../../support/project.ts';

const shellCall = (script, more = {}) => ({
  program: '/bin/sh',
  args: ['-c', script],
  cwd: '/',
  env: { PATH: '/usr/bin:/bin' },
  timeoutMs: 60_000,
  ...more,
});
const sh = (script, more = {}) => runProgram(shellCall(script, more));

test('a program gets its own folder, variables and input, while another runs at the same time', async () => {
  const cwd = tempFolder();
  const input = randomBytes(5_000_000);
  const [slow, quick] = await Promise.all([
    sh('sleep 0.2; cat', { input }),
    sh('cat; echo "$PWD $A$B$HOME"; echo no >&2; exit 3', { cwd, env: { A: '$(id)', B: undefined } }),
  ]);
  expect([slow.code, slow.stdout.equals(input)]).toEqual([0, true]);
  expect(quick).toEqual({ code: 3, stdout: Buffer.from(`${cwd} $(id)\n`), stderr: 'no\n' });
});

test('a program is ended at its timeout', async () => {
  expect(await sh('sleep 60', { timeoutMs: 100 })).toMatchObject({
    code: -1,
    timedOut: true,
    stderr: expect.stringContaining('no answer'),
  });
});

test('a program that cannot start rejects with the reason', async () => {
  await expect(sh('true', { cwd: '/no/such/folder' })).rejects.toMatchObject({ code: 'ENOENT' });
  await expect(sh('x'.repeat(3_000_000))).rejects.toMatchObject({ code: 'E2BIG' });
});

test('a running program is ended when the process that started it exits', async () => {
  const cwd = tempFolder();
  const contents = `
    import fs from 'node:fs';
    import { runProgram } from './src/process/program.ts';
    runProgram(${JSON.stringify(shellCall('echo $$ > id; mv id pid; sleep 120', { cwd }))});
    setInterval(() => fs.existsSync('pid') && process.exit(), 10);`;
  const outfile = path.join(cwd, 'parent.mjs');
  buildSync({ stdin: { contents, resolveDir: ROOT }, outfile, bundle: true, platform: 'node', format: 'esm' });
  expect(spawnSync(process.execPath, [outfile], { cwd }).status).toBe(0);
  const pid = Number(fs.readFileSync(path.join(cwd, 'pid'), 'utf8'));
  await until(() => !isRunning(pid), 'the program to end');
});

/** In a container without an init process, an orphan that has ended stays a zombie. */
function isRunning(pid) {
  try {
    return process.kill(pid, 0) && !readProcFile(pid, 'stat').includes(') Z ');
  } catch {
    return false;
  }
}
