// The logs of build tools in CI. The first samples are the recorded output of the real tools.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { summarizeJobLog } from '../../../src/core/forge/ci/job-log.ts';
import { extractFailedStep } from '../../../src/forge/github/job-log.ts';

const summarize = (log) => summarizeJobLog(extractFailedStep(log), 'CI › test');

function recorded(name) {
  const file = new URL(`../../checks/fixtures/recorded/${name}.json`, import.meta.url);
  return JSON.parse(fs.readFileSync(file, 'utf8')).log.join('\n');
}

test.each([
  ['pnpm-workspaces', 'works', 'packages/b test: not ok - works'],
  ['maven', 'multiplies', 'multiplies(sample.MathTest)'],
  ['gradle-9', 'multiplies', 'MathTest > multiplies FAILED'],
])('the log of %s names its failed test, and another test is another cause', (tool, name, headline) => {
  const log = recorded(tool);
  const failure = summarize(log);
  expect(failure).toMatchObject({ headline, specific: true, tests: expect.arrayContaining([headline]) });
  expect(summarize(log.replaceAll(name, 'divides')).signature).not.toBe(failure.signature);
  const later = log.replaceAll('0.039', '1.5').replaceAll('.java:14', '.java:15').replaceAll('not ok 1', 'not ok 7');
  expect(summarize(later).signature).toBe(failure.signature);
});

test.each([
  ['pnpm', (name) => `packages/${name} test: `, 'Failed'],
  ['Bun', (name) => `${name} test: `, 'Exited with code 1'],
  ['Turborepo', (name) => `@acme/${name}:test: `, 'cache miss, executing 1a2b'],
  ['Yarn', (name) => `[${name}]: `, 'Process started'],
])('under %s, a test’s error is looked for among the lines of its own package', (_tool, prefix, sign) => {
  const signature = (own, other) => {
    const lines = [
      `${prefix('a')}${sign}`,
      `${prefix('b')}${sign}`,
      `${prefix('a')} FAIL  add.test.ts > adds`,
      `${prefix('b')}Error: ${other}`,
      `${prefix('a')}AssertionError: ${own}`,
    ];
    return summarize(lines.join('\n')).signature;
  };
  expect(signature('too big', 'one')).toBe(signature('too big', 'two'));
  expect(signature('too big', 'one')).not.toBe(signature('too small', 'one'));
});

test.each([
  ['[ERROR] a.MathTest.adds -- Time elapsed: 0.010 s <<< ERROR!', 'a.MathTest.adds', true],
  ['[ERROR] src/Math.java:[8,5] cannot find symbol', '[ERROR] src/Math.java cannot find symbol', true],
  ['e: Math.kt:3:5 Unresolved reference: x', 'e: Math.kt:3:5 Unresolved reference: x', true],
  ['[ERROR] Failed to execute goal checkstyle', '[ERROR] Failed to execute goal checkstyle', false],
  ["> Task :lint FAILED\nExecution failed for task ':lint'.", "Execution failed for task ':lint'.", false],
])('%s', (log, headline, specific) => {
  expect(summarize(log)).toMatchObject({ headline, specific });
});
