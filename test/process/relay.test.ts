import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newMark } from '../../src/process/cleanup/mark.ts';
import { openScope } from '../../src/process/scope.ts';
import { tempFolder } from '../support/project.ts';

/** Runs a command with a copy of its lines about usage. `end` is the last of what came through. */
async function relayed(command: string, lineBytes = 20) {
  const cwd = tempFolder();
  const scope = openScope(newMark());
  onTestFinished(() => scope.close());
  const file = path.join(cwd, 'copy');
  const seen = { bytes: 0, end: '' };
  const exit = await scope.run({
    command,
    cwd,
    env: { PATH: '/usr/bin:/bin' },
    copy: { file, words: ['usage', '-x.'], lineBytes },
    onStdout(chunk) {
      seen.bytes += chunk.length;
      seen.end = (seen.end + chunk.subarray(-100)).slice(-100);
    },
  });
  return { ...seen, ...exit, file };
}

test('passes everything on, and copies the start of each line that has one of the words', async () => {
  const { end, file } = await relayed(`echo usage 1 > /dev/stdout; echo -xy; echo -x.; printf 'usage %030d' 0`);
  expect(end).toBe(`usage 1\n-xy\n-x.\nusage ${'0'.repeat(30)}`);
  expect(fs.readFileSync(file, 'utf8').split('\n\n')[0]).toBe(`usage 1\n-x.\nusage ${'0'.repeat(14)}`);
});

test('keeps forwarding when the copy is full', async () => {
  const { code, bytes, end, file } = await relayed(`yes usage $(printf %0900d 0) | head -c 150000000; echo last`, 1000);
  expect([code, bytes, end.slice(-5)]).toEqual([0, 150_000_005, 'last\n']);
  expect(fs.statSync(file).size).toBeLessThan(135_000_000);
});

test('does not wait for long on a process that has removed its marks and holds the pipe', async () => {
  const started = performance.now();
  const { end } = await relayed(`(ulimit -Sx unlimited; exec env -i setsid sleep 9) & sleep 0.3; echo done`);
  expect([end, performance.now() - started < 8000]).toEqual(['done\n', true]);
});
