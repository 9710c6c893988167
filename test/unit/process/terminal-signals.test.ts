// A run goes on when its terminal closes, so the terminal's signals must not reach the programs that pawl starts.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { trySandbox } from '../../../src/process/sandbox/sandbox.ts';
import { hasAllowedEnvrc } from '../../../src/workspace/direnv.ts';
import { testWith } from '../../support/programs.ts';
import { ROOT, tempFolder } from '../../support/project.ts';

const STARTS = 60;

/** Starts a program many times. Just before each start, it has a shell send the signal to their own process group. */
const startsUnderSignal = (signal) => `
  import { spawn } from 'node:child_process';
  import { once } from 'node:events';
  import { spawnDetached } from './src/process/spawn-detached.ts';
  process.on('SIG${signal}', () => {});
  const sender = spawn('/bin/sh', ['-c', "trap '' ${signal}; echo; while read _; do kill -${signal} 0; echo; done"]);
  await once(sender.stdout, 'data');
  const codes = [];
  for (let start = 0; start < ${STARTS}; start++) {
    sender.stdin.write('\\n');
    // The wait varies, so that some signals arrive during the fork.
    for (const end = performance.now() + (start % 4) / 20; performance.now() < end; );
    const child = spawnDetached('/bin/sh', ['-c', 'echo >> calls'], { stdio: 'ignore' });
    const [[code]] = await Promise.all([once(child, 'exit'), once(sender.stdout, 'data')]);
    codes.push(code);
  }
  sender.stdin.end();
  console.log(JSON.stringify(codes));`;

async function expectEachRunsOnce(signal, wrap = []) {
  const cwd = tempFolder();
  const outfile = path.join(cwd, 'parent.mjs');
  const stdin = { contents: startsUnderSignal(signal), resolveDir: ROOT };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', format: 'esm' });
  const [program, ...args] = [...wrap, process.execPath, outfile];
  const parent = spawn(program, args, { cwd, env: { PATH: '/usr/bin:/bin' }, detached: true });
  expect(await json(parent.stdout)).toEqual(Array(STARTS).fill(0));
  expect(fs.readFileSync(path.join(cwd, 'calls'), 'utf8')).toHaveLength(STARTS);
}

test.each(['HUP', 'INT'])('a program runs exactly once if SIG%s arrives while it starts', (signal) =>
  expectEachRunsOnce(signal),
);

const WITH_OUTER_PROC = ['unshare', '--user', '--map-root-user', '--pid', '--fork'];

// SIGWINCH ends no process.
testWith(...WITH_OUTER_PROC, 'true')('a program runs once where /proc shows the processes of another namespace', () =>
  expectEachRunsOnce('WINCH', WITH_OUTER_PROC),
);

test('the probes of direnv and of the sandbox each have a process group of their own', async () => {
  const bin = tempFolder();
  const env = { PATH: bin };
  const answers = {
    direnv: 'echo Found RC allowed true',
    bwrap: 'echo in its own group >&2; exit 1',
    'sandbox-exec': 'echo in its own group >&2; exit 1',
  };
  for (const [name, answer] of Object.entries(answers))
    fs.writeFileSync(path.join(bin, name), `#!/bin/bash\nkill -0 -- -$$ || exit\n${answer}\n`, { mode: 0o755 });
  fs.writeFileSync(path.join(bin, '.envrc'), '');
  expect(await hasAllowedEnvrc(bin, '', env)).toBe(true);
  expect(await trySandbox(env, false)).toEqual({ error: expect.stringContaining('in its own group') });
});
