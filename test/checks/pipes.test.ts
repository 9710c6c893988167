// Pipes in the files that a check reaches, with the real npm and make.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCheck } from '../../src/checks/run.ts';
import { newMark } from '../../src/process/cleanup/mark.ts';
import { openScope } from '../../src/process/scope.ts';
import { tempFolder } from '../support/project.ts';

async function exitOf(command, files) {
  const root = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  const scope = openScope(newMark());
  onTestFinished(scope.close);
  const { exit } = await runCheck({
    command,
    root,
    cwd: root,
    scratch: tempFolder(),
    scope,
    metrics: [],
    timeoutMs: 60_000,
    env: { PATH: process.env.PATH, HOME: tempFolder(), npm_config_update_notifier: 'false' },
    signal: new AbortController().signal,
    log: { line() {}, flush() {} },
  });
  return exit;
}

const PIPED = JSON.stringify({ scripts: { test: 'false | tail -5' } });

test.each([
  ['make test', { Makefile: 'test:\n\tnpm test\n', 'package.json': PIPED }, 2],
  ['cd web && npm test', { 'web/package.json': PIPED }, 1],
])('%j fails with the piped package script that it reaches', async (command, files, code) => {
  expect(await exitOf(command, files)).toBe(code);
});

const LINT = `awk 'length > 100 { print FILENAME ": line too long"; exit 1 }'`;

test.each([
  ['sh check.sh', { 'check.sh': `set -e\n${LINT} check.sh\nsh -c true | tail\n` }, 0],
  [`${LINT} check.sh && sh check.sh`, { 'check.sh': 'sh -c true | tail\n' }, 0],
  ['sh check.sh | tail', { 'check.sh': `set -e\n${LINT} check.sh\nsh -c true | tail\n` }, 0],
  ['make test', { Makefile: `test:\n\t@${LINT} Makefile\n\ttrue | tail\n` }, 0],
  ['sh check.sh', { 'check.sh': 'echo This is check.sh\nfalse | tail\n' }, 1],
  ['sh script/test', { 'script/test': 'true | tail\necho 1 test\ntest -f ran || { touch ran; false; }\n' }, 1],
  ['env -i sh check.sh', { 'check.sh': './absent | tail\n' }, 127],
  ['make test', { Makefile: 'test:\n\t@test -f ran || { touch ran; false; }\n\ttrue | tail\n' }, 2],
])('%j with %j exits with %i, although pawl rewrites the file', async (command, files, code) => {
  expect(await exitOf(command, files)).toBe(code);
});
