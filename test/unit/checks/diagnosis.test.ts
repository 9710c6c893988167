import { expect, test } from 'vitest';
import { findDeniedPaths } from '../../../src/core/diagnosis/denied-paths.ts';
import { removedFailures } from '../../../src/core/diagnosis/effects.ts';
import { lacksDeclaredPackage } from '../../../src/core/diagnosis/missing-packages.ts';
import { whyInWatchMode } from '../../../src/core/diagnosis/watch-mode.ts';

test.each([
  ['npm test', 'jest --watch', `'npm test -- --watch=false'`],
  ['yarn test', 'react-scripts test', `'yarn test --watchAll=false'`],
  ['npm test', 'vitest --watch', `'npm test -- --run'`],
  ['npm test', 'tsc && mocha -w', 'without its watch option'],
  ['node --test --watch', '', 'without its watch option'],
  ['npm test -- --watchAll=false', 'jest --watchAll', undefined],
  ['CI=true npm test', 'react-scripts test', undefined],
  ['npm test', 'vitest run', undefined],
  ['npm test', 'jest -w 2', undefined],
  ['npm test', 'tsc --watch & node probe.js', undefined],
  ['npm test', 'node cli.js --watch', undefined],
])('%j with the script %j', async (run, script, remedy) => {
  const read = async (file) => (file === 'package.json' ? JSON.stringify({ scripts: { test: script } }) : undefined);
  expect(await whyInWatchMode(run, '', read, false)).toEqual(remedy && expect.stringContaining(remedy));
});

test.each([
  ['test.sh', 'set -e\ncd .\nexec node --watch --test\n', true],
  ['test.sh', '(cd . && node --watch --test)\n', true],
  ['test.sh', 'if [ "$1" = -w ]; then\n  node --watch --test\nelse\n  node --test\nfi\n', false],
  ['test.sh', 'serve() {\n  node --watch server.js\n}\nnode --test\n', false],
  ['test.sh', 'case $1 in\n  dev) node --watch a.js;;\nesac\n', false],
  ['test.sh', '[ -n "$1" ] && node --watch --test\nnode --test\n', false],
  ['test.sh', 'node --test || node --watch --test\n', false],
  ['test.sh', 'if [ -z "$1" ]; then exec node --test; fi\nnode --watch --test\n', false],
  ['test.sh', 'cat <<END\nnode --watch a.js\nEND\necho "or:\nnode --watch b.js\n"\n', false],
  ['Makefile', 'test:\n\tnode --watch --test\n', true],
  ['Makefile', 'ifdef W\ntest:\n\tnode --watch --test\nelse\ntest:\n\tnode --test\nendif\n', false],
])('whether %s with %j is sure to watch', async (name, text, watches) => {
  const read = async (file) => (file === name ? text : undefined);
  const why = await whyInWatchMode(name === 'Makefile' ? 'make test' : 'sh test.sh', '', read, false);
  expect(why !== undefined).toBe(watches);
});

const failure = (kind, message) => ({ kind, message, ...(kind === 'test' && { test: 'adds' }) });
const MISSING = "Cannot find module './gen/client.js'";

test.each([
  ['the goal’s own failure comes to light', failure('test', MISSING), failure('test', '1 is not 2'), true],
  ['the file loads, and its test fails', failure('load', MISSING), failure('test', '1 is not 2'), true],
  ['output that is not parsed no longer names it', failure('unread', MISSING), failure('unread', 'wrong'), true],
  ['nothing changes', failure('load', MISSING), failure('load', MISSING), false],
  ['an assertion fails with another value', failure('test', '1 is not 2'), failure('test', '3 is not 2'), false],
  ['the trial crashes sooner', failure('test', '1 is not 2'), failure('load', 'Invalid URL'), false],
  ['other output differs', failure('unread', '12 files'), failure('unread', '13 files'), false],
])('when %s', (_, before, after, isRemoved) => {
  const trial = { check: 0, exit: 1, runners: [], tests: [], findings: [after] };
  expect(removedFailures([before], trial, [{ kind: 'ignored', name: 'gen' }])).toEqual(isRemoved ? [before] : []);
});

const NO_PROFILE = 'Could not find the profile in ~/.aws/credentials';

test.each([
  [{ message: NO_PROFILE }, true],
  [{ message: 'The values differ', expected: 'ok', actual: NO_PROFILE }, true],
  [{ message: "ENOENT: no such file, open '/home/me/.aws/credentials'\n    at /app/test/expect.js" }, true],
  [{ message: 'The values differ', expected: NO_PROFILE, actual: 'error' }, false],
  [{ message: `'error' !== '${NO_PROFILE}'`, expected: `'${NO_PROFILE}'`, actual: "'error'" }, false],
  [{ message: 'The values differ', expected: `${NO_PROFILE}!`, actual: NO_PROFILE }, false],
  [{ message: `assert 'error' == '${NO_PROFILE}'\n  - ${NO_PROFILE}\n  + error` }, false],
  [{ message: `FAIL: got "error", want "${NO_PROFILE}"` }, false],
])('whether %j shows that a path could not be read', (finding, isShown) => {
  const denied = findDeniedPaths({ kind: 'test', ...finding }, '/home/me');
  expect(denied).toEqual(isShown ? [{ path: '/home/me/.aws/credentials', access: 'read' }] : []);
});

test.each([
  ["No module named 'requests'", true],
  ["No module named 'yaml'", true],
  ["No module named 'PIL'", true],
  ["Cannot find module '@shop/client/testing'", true],
  ["No module named 'app.slug'", false],
  ["No module named 'requests.absent'", false],
  ["Cannot find package 'slugify'", false],
  ['Failed to resolve import "@/slug"', false],
])('whether %j is about a declared package', (message, isDeclared) => {
  const declared = { node: ['@shop/client'], python: ['requests', 'PyYAML', 'pillow'] };
  expect(lacksDeclaredPackage({ kind: 'load', message }, declared)).toBe(isDeclared);
});
