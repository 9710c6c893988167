import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allSlots, readSlotHolder } from '../../src/workspace/worktrees/pool.ts';
import { project, until } from '../support/project.ts';

const CODE = `exports.add = (a, b) => a + b;\nexports.small = (n) => n < 9 || refuse();\nfunction refuse() { throw new Error('Too big.'); }\n`;
const suite = (expectation) =>
  `const assert = require('node:assert');\nconst sums = require('../src/sums.js');\n` +
  `require('node:test')('sums', () => { ${expectation}(sums.add(2, 3), 5);\nsums.small(1); });\n`;
const node = (expectation) => project({}, { sample: { 'src/sums.js': CODE, 'test/sums.test.js': suite(expectation) } });

/** A project whose checks start no Node. */
const shell = (files = {}) =>
  project(files, { sample: { 'add.sh': 'echo $(($1 + $2))\n', 'test.sh': '[ "$(sh add.sh 2 3)" = 5 ]\n' } });
const leases = (p) => allSlots(p.env.PAWL_HOME).flatMap((slot) => readSlotHolder(slot) ?? []);
const loop = (keys) => `---\n${keys}\n---\nDo it.\n`;

test('it tells a real suite from one that asserts nothing, in the checkout with its uncommitted edits', async () => {
  const p = node('assert.equal');
  const real = await p.json(['audit']);
  expect(real).toMatchObject({ code: 0, checksFrom: 'discovery', tests: { verdict: 'notices', noticed: 2 } });
  expect(real.checks).toMatchObject([{ command: 'node --test', health: 'green', tests: 1 }]);
  expect(real.checks[0].ms).toHaveLength(2);

  p.write({ 'test/sums.test.js': suite('void ') });
  const state = () => [p.git('status', '--porcelain'), p.git('for-each-ref'), p.read('src/sums.js')];
  const before = state();
  const hollow = await p.json(['audit']);
  expect(hollow).toMatchObject({ code: 0, stage: null, tests: { verdict: 'blind' } });
  expect(hollow.faults.toSorted((a, b) => a.line - b.line)).toMatchObject([
    { file: 'src/sums.js', line: 1, after: 'exports.add = (a, b) => a - b;', reaction: 'missed' },
    { line: 2, reaction: 'crashed' },
  ]);
  expect(hollow.loops.verification.status).toBe('no');
  expect(hollow.next).toHaveLength(3);
  expect(hollow.next[0].do).toContain('src/sums.js:1');
  expect([state(), leases(p), await p.json(['runs'])]).toEqual([before, [], []]);
});

test('each check is judged by itself, and a flake is not taken for an assertion', async () => {
  const p = shell();
  const thirdFails = `echo >> ${p.notes}/n; [ $(wc -l < ${p.notes}/n) != 3 ]`;
  const checks = ['sh test.sh', 'sh add.sh 2 3', thirdFails, 'sh -n add.sh', 'sh -n test.sh', 'no-such-program'];
  const audit = await p.json(['audit', ...checks.flatMap((check) => ['--check', check])]);
  expect(audit.checks.map(({ stage, health, verdict }) => `${stage} ${health} ${verdict}`)).toEqual([
    'test green notices',
    'test green blind',
    'test flaky unknown',
    'static green notices',
    'static green blind',
    'test broken unknown',
  ]);
  expect(audit.checks[0].sandbox.status).toMatch(/works|unavailable/);
});

test('a fault that hangs is noticed, and a test that depends on the checkout fails in the sandbox', async () => {
  const p = shell();
  const check = `test -f "$(echo ${p.repo})/add.sh" && { sh test.sh || sleep 60; }`;
  const audit = await p.json(['audit', '--check', check, '--check-timeout', '1s']);
  expect(audit.faults).toMatchObject([{ reaction: 'hung' }]);
  expect(audit.checks[0].sandbox.status).toMatch(/fails|unavailable/);
});

test('it runs neither a script that deploys nor, unasked, a live check', async () => {
  const p = shell({ Makefile: 'test: deploy\n\tsh test.sh\ndeploy:\n\ttrue\n' });
  expect(await p.json(['audit'])).toMatchObject({ checks: [], warnings: [expect.stringContaining('make deploy')] });
  p.write({ '.pawl/config.yaml': `checks: [{ run: "echo >> ${p.notes}/live", stage: live, wait: 10m }]` });
  expect((await p.json(['audit'])).stages.live.status).toBe('partly');
  expect(p.note('live')).toBe('');
  expect((await p.json(['audit', '--live'])).stage).toBe('live');
});

test('loops are judged by their files and their record', async () => {
  const p = shell();
  const agent = p.agent(`answer '{"report":"Fine."}'`);
  p.write({
    '.pawl/loops/bad.md': loop('level: sideways'),
    '.pawl/loops/bare.md': loop('checks: ["true"]\nverifier: none\nlevel: assist'),
    '.pawl/loops/watch.md': loop(`on: { every: 1h }\ndaily: { runs: 5 }\nagent: ${agent.spec}`),
  });
  await p.pawl(['fire', 'watch']);
  const audit = await p.json(['audit']);
  expect(audit.loopFiles.map(({ lacks }) => lacks.map(({ kind }) => kind).join(' '))).toEqual([
    'invalid',
    'blind-checks verifier trigger daily scope branches notify',
    '',
  ]);
  expect(Object.values(audit.loops).map(({ status }) => status)).toEqual(['partly', 'no', 'partly', 'no']);

  fs.rmSync(path.join(p.repo, '.pawl/loops/bare.md'));
  p.write({ '.pawl/lessons.md': '# Lessons\n- Run the linter.\n', '.pawl/loops/\u001b[2J.md': loop('') });
  await p.pawl(['tick']);
  const { stdout } = await p.pawl(['audit']);
  expect(stdout).toMatch(/✓ event-driven +A trigger has fired watch\.\n✓ self-improving +It has 1 accepted lesson/);
  expect(stdout).not.toContain('\u001b');
});

test('Ctrl-C leaves no process and no lease, and gc frees the slot after a kill', async () => {
  const p = shell();
  const stopped = async (signal) => {
    const { child, done } = p.start(['audit', '--check', `while sleep 0.1; do echo x >> ${p.notes}/${signal}; done`]);
    await until(() => p.note(signal), 'the check');
    child.kill(signal);
    return done;
  };
  const { code } = await stopped('SIGINT');
  expect([code, leases(p)]).toEqual([130, []]);
  await p.expectStill('SIGINT');
  await stopped('SIGKILL');
  expect(await p.json(['gc'])).toMatchObject({ worktrees: 1, kept: [] });
});

test('bad input exits 2, and a failed set-up is a finding', async () => {
  const p = shell();
  const bad = await Promise.all(
    [
      ['--faults', '0'],
      ['--check', 'if'],
    ].map((flags) => p.json(['audit', ...flags])),
  );
  expect(bad.map(({ code }) => code)).toEqual([2, 2]);
  const audit = await p.json(['audit', '--check', 'true', '--setup', 'exit 7']);
  expect([audit.code, audit.next[0].why, leases(p)]).toEqual([0, expect.stringContaining('exited with 7'), []]);
});
