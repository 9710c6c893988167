// The search that macOS uses. `env -i` stands for a system program whose environment is hidden.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { signalProcess } from '../../../src/process/cleanup/kill.ts';
import { findInProcessTable, markedEnv, newMark } from '../../../src/process/cleanup/mark.ts';
import { openScope } from '../../../src/process/scope.ts';

const ENV = { PATH: '/usr/bin:/bin' };
/** Prints its id once its environment is gone. */
const HIDDEN = `env -i /bin/sh -c 'echo $$; exec /bin/sleep 600'`;

async function start(script, env) {
  const child = spawn('/bin/bash', ['--norc', '-c', script], { env, detached: true });
  const hidden = Number(String((await once(child.stdout, 'data'))[0]));
  onTestFinished(() => {
    for (const pid of [child.pid, hidden]) signalProcess(pid, 'SIGKILL');
  });
  return { child, hidden };
}

/** The parent is Node, whose environment can be seen on every system. */
const underNode = (script) =>
  `exec '${process.execPath}' -e 'child_process.spawn("/bin/sh", ["-c", process.argv[1]], { stdio: "inherit", detached: true }); setInterval(() => {}, 1000)' "${script.replaceAll('$', '\\$')}"`;

test('a hidden process in another group is found through its parent, and still when the parent has ended', async () => {
  const mark = newMark();
  const { child, hidden } = await start(underNode(`exec ${HIDDEN}`), markedEnv(ENV, mark));
  await start(underNode(`exec ${HIDDEN}`), markedEnv(ENV, newMark()));
  const found = findInProcessTable(mark, []);
  expect(new Set(found)).toEqual(new Set([child.pid, hidden]));
  child.kill();
  await once(child, 'exit');
  expect([findInProcessTable(mark, []), findInProcessTable(mark, found)]).toEqual([[], [hidden]]);
});

test('a hidden command is found through the group that it shares with its forwarder, which is spared', async () => {
  const mark = newMark();
  const scope = openScope(mark);
  onTestFinished(scope.close);
  const ender = new AbortController();
  let seen = {};
  const onStdout = (chunk) => {
    seen = { found: findInProcessTable(mark, []), hidden: [Number(String(chunk))] };
    ender.abort();
  };
  await scope.run({ command: `exec ${HIDDEN}`, cwd: '/', env: ENV, signal: ender.signal, onStdout });
  expect(seen).toEqual({ found: seen.hidden, hidden: [expect.any(Number)] });
});
