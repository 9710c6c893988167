import { expect, test } from 'vitest';
import { findDeniedPaths } from '../../../src/core/diagnosis/denied-paths.ts';
import { removedFailures } from '../../../src/core/diagnosis/effects.ts';
import { whyInWatchMode } from '../../../src/core/diagnosis/watch-mode.ts';
import { findCheckScripts } from '../../../src/core/protect/check-scripts.ts';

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
  const { commands, texts } = await findCheckScripts([run], '', read);
  expect(whyInWatchMode(run, commands, texts, false)).toEqual(remedy && expect.stringContaining(remedy));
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
