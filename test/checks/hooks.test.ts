import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectOutcome, project } from '../support/project.ts';

describe('a runner that pawl hooks into', () => {
  /** Runs a goal whose check is this stand-in for Vitest. */
  async function goalWith(standIn: string) {
    const p = project({}, { sample: { 'vitest/vitest.mjs': `const flags = process.argv.slice(2);\n${standIn}` } });
    const run = await p.goal(p.agent('true'), '--check', 'node vitest/vitest.mjs', '--max-turns', '1');
    return { run, p };
  }

  test('gets a reporter that Node loads by itself, and no path outside the project', async () => {
    const { run } = await goalWith(`
      const { default: Reporter } = await import(flags.at(-1).match(/^--reporter=(data:.*)/)[1]);
      new Reporter().onFinished([{ tasks: [{ name: 'adds', result: { state: 'fail' } }] }]);
      process.exit(1);`);
    expect(run.failures).toMatchObject([{ test: 'adds' }]);
  });

  test('runs again without the hook, if the hook breaks it', async () => {
    const { run } = await goalWith(
      `if (flags.length > 0) throw new Error('no');\nconsole.log('      Tests  1 passed (1)');`,
    );
    expectOutcome(run, 'already-met');
  });

  test('does not run again if it has run tests', async () => {
    const { p } = await goalWith(
      `console.log(' FAIL  a.test.js > adds\\n      Tests  1 failed (1)');\nprocess.exit(1);`,
    );
    const logs = fs
      .readdirSync(p.env.PAWL_HOME, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.log'));
    const text = logs.map((file) => fs.readFileSync(path.join(p.env.PAWL_HOME, file), 'utf8')).join('');
    expect(text).toContain('1 failed');
    expect(text).not.toContain('without its hooks');
  });
});

test('a red test that passes only on the runner’s retry is not fixed', async () => {
  const report = (inside) => `<testsuite><testcase classname="CartTest" name="syncs">${inside}</testcase></testsuite>`;
  const p = project(
    {},
    { sample: { state: 'red', red: report('<failure/>'), flaky: report('<flakyFailure/>'), green: report('') } },
  );
  const agent = p.agent('if [ $CALL = 1 ]; then echo flaky; else echo green; fi > state');
  const run = await p.goal(agent, '--check', 'cp $(cat state) "$PAWL_REPORT"');
  expectOutcome(run, 'met');
  expect(agent.prompt(2)).toContain('passed only when the runner tried it again');
});
