// Applies a change in a separate process, and injects one failure at its Nth rename, link or unlink.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { applyChange } from '../../src/workspace/apply/apply.ts';
import { openRepository } from '../../src/workspace/git/repository.ts';

const { checkout, gitDir, base, commit, fault, at } = JSON.parse(process.argv[2]);

let guard: childProcess.ChildProcess | undefined;
const { spawn } = childProcess;
childProcess.spawn = (program, ...rest) => {
  const child = spawn(program, ...rest);
  if (program === process.execPath) guard = child;
  return child;
};
syncBuiltinESMExports();

const FAULTS = {
  error() {
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  },
  kill: () => process.kill(-process.pid, 'SIGKILL'),
  'power cut'() {
    guard?.kill('SIGKILL');
    process.kill(-process.pid, 'SIGKILL');
  },
  SIGINT: () => process.kill(-process.pid, 'SIGINT'),
  SIGTERM() {
    guard?.kill('SIGKILL');
    process.kill(-process.pid, 'SIGTERM');
  },
};

let calls = 0;
for (const name of ['renameSync', 'linkSync', 'unlinkSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    // Clearing the work folder does not count.
    if (!String(args[0]).match(/\/(objects|temp-\d+$)/) && ++calls === at) FAULTS[fault]();
    return real(...args);
  };
}

const repository = await openRepository({ checkout, gitDir }, process.env);
const result = await applyChange(repository, base, commit).catch((error) => ({ error: error.message }));
console.log(JSON.stringify({ ...result, calls }));
