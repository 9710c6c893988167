import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { findMarked, newMark } from '../../../src/process/cleanup/mark.ts';
import { isAlive, thisProcess } from '../../../src/process/cleanup/owner.ts';
import { splitLines } from '../../../src/process/lines.ts';
import { reservePort } from '../../../src/process/port.ts';
import { openScope } from '../../../src/process/scope.ts';
import { tempFolder } from '../../support/project.ts';

function scoped() {
  const mark = newMark();
  const cwd = tempFolder();
  const scope = openScope(mark);
  onTestFinished(scope.close);
  const run = async (command, more = {}) => {
    let output = '';
    const onStdout = (chunk) => (output += chunk);
    return { ...(await scope.run({ command, cwd, env: { PATH: '/usr/bin:/bin' }, onStdout, ...more })), output };
  };
  return { mark, run };
}

test('output comes in the order written, even through /dev/stderr, and stdin is empty', async () => {
  const { run } = scoped();
  expect(await run('cat; echo a; echo b > /dev/stderr; echo c; exit 3')).toMatchObject({
    code: 3,
    output: 'a\nb\nc\n',
  });
});

test('stdout and stderr can be read apart, and are pipes with no name, which macOS needs', async () => {
  let errors = '';
  const onStderr = (chunk) => (errors += chunk);
  const { run } = scoped();
  const { output } = await run('echo a | tee /dev/stderr > /dev/stdout; echo b >&2', { onStderr });
  expect([output, errors]).toEqual(['a\n', 'a\nb\n']);
  const names = await run('test -p /dev/stdout && ls -l /dev/fd/1 /dev/fd/2');
  expect([names.code, /-> \//.test(names.output)]).toEqual([0, false]);
});

test.each([
  ['exits at once', 'exit 0', { code: 0 }],
  ['signals its own group', 'kill 0', { signal: 'SIGTERM' }],
  ['is killed', 'kill -9 $$', { signal: 'SIGKILL' }],
])('no output is lost of a command that writes much and then %s', async (_, last, exit) => {
  const results = await Promise.all(Array.from({ length: 5 }, () => scoped().run(`printf %0300000d 0; ${last}`)));
  for (const { output, ...rest } of results) expect([output.length, rest]).toMatchObject([300_000, exit]);
});

test('a command that waits for all of its children does not wait for what passes its output on', async () => {
  const { output } = await scoped().run(['perl', '-e', '1 while wait != -1; print "done"']);
  expect(output).toBe('done');
});

test('the shell does not interpret arguments', async () => {
  expect((await scoped().run(['echo', '$(id)', '; *'])).output).toBe('$(id) ; *\n');
});

test('what a command leaves running is ended, and an unrelated process is not', async () => {
  const { run, mark } = scoped();
  const stranger = spawn('sleep', ['600']);
  onTestFinished(() => void stranger.kill());
  await run(`setsid sh -c 'trap "" TERM; touch up; sleep 600' & until [ -f up ]; do sleep 0.01; done`);
  expect(findMarked(mark)).toEqual([]);
  expect([stranger.exitCode, stranger.signalCode]).toEqual([null, null]);
});

test('an abort ends a command that ignores SIGTERM', async () => {
  const ender = new AbortController();
  const result = await scoped().run('trap "" TERM; echo up; sleep 600', {
    signal: ender.signal,
    onStdout: () => ender.abort(),
  });
  expect(result.signal).toBe('SIGKILL');
});

test.each(['', '1', '.*'])('the mark "%s" is refused, since it could match anything', (mark) => {
  expect(() => findMarked(mark)).toThrow('not a process mark');
});

test('an owner is not mistaken for a later process with its id', () => {
  expect([isAlive(thisProcess()), isAlive({ pid: process.pid, started: 'earlier' })]).toEqual([true, false]);
});

test('reserved ports differ', async () => {
  const ports = await Promise.all(Array.from({ length: 200 }, reservePort));
  for (const port of ports) port.release();
  expect(new Set(ports.map(({ number }) => number)).size).toBe(200);
});

test('lines are joined across chunks and cut at the limit', () => {
  const lines: string[] = [];
  const splitter = splitLines(4, (line) => lines.push(line.toString()));
  for (const chunk of ['a', 'b\n\n12', '3456', '78\nz']) splitter.write(Buffer.from(chunk));
  splitter.end();
  expect(lines).toEqual(['ab', '', '1234', 'z']);
});
