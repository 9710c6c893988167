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
