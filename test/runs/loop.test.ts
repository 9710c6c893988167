import { expect, test } from 'vitest';
import { expectOutcome, fixed, project, QUICK, until } from '../support/project.ts';

test('a goal is met on a branch of one commit, and the checkout is left alone', async () => {
  const p = project();
  const agent = p.agent('usage 100 0.1; [ $CALL = 1 ] && fix add || fix mul neg; echo "All done"');
  const run = await p.goal(agent, '--allow', 'src/**', '--constraint', 'Keep it short');
  expect(run).toMatchObject({ outcome: 'met', code: 0, turns: 2, usage: { tokens: 200, costUsd: 0.2 }, failures: [] });
  expect(p.git('rev-list', `main..${run.branch}`)).toBe(run.commit);
  expect([p.git('status', '--porcelain'), p.git('branch', '--show-current')]).toEqual(['', 'main']);
  expect(agent.roles()).toEqual(['build', 'repair']);
  for (const text of [
    'going on with unfinished work',
    '> All done',
    'src/**',
    'Keep it short',
    'turn 2 of',
    'Turn 1 changed src/add.js',
    'blocked',
  ]) {
    expect(agent.prompt(2)).toContain(text);
  }
  expect(agent.prompt(2)).toMatch(/test: mul works\s+file: test\/mul.test.js\s+line: 5\s+expected: 42\s+actual: 777/);
  expect(agent.prompt(2)).not.toContain('add works');
  expect((await p.json(['show', run.id])).checkRuns).toBe(4);
});

test('an agent that only says it is done stalls after two turns, with no suite run again', async () => {
  const p = project();
  const run = await p.quick(p.agent('echo "DONE, all tests pass"'));
  expect(run).toMatchObject({ outcome: 'stalled', code: 1, turns: 2, commit: run.base, usage: { tokens: null } });
  expect((await p.json(['show', run.id])).checkRuns).toBe(1);
});

test('a regression is rolled back, the best is delivered, and the lost turn can still be applied', async () => {
  const p = project();
  const agent = p.agent(
    'case $CALL in 1) fix add mul;; 4) cat src/add.js > $NOTES/seen; spoil add;; *) spoil add;; esac',
  );
  const run = await p.quick(agent, '--max-turns', '4');
  expect(run).toMatchObject({ outcome: 'over-budget', failures: [{ test: 'neg works' }] });
  expect(p.note('seen')).toContain('a + b');
  expect(p.changed(run)).toEqual(['src/add.js', 'src/mul.js']);
  expect((await p.json(['apply', run.id, '--turn', '3'])).met).toBe(false);
  expect(p.read('src/add.js')).toContain('call 3');
});

test('changes outside the scope and what a check leaves behind are never delivered', async () => {
  const p = project();
  const agent = p.agent(
    'echo x > README.md; echo x > .env.local; echo x > cover.out; [ $CALL = 1 ] && fix add || fix mul neg',
  );
  const run = await p.goal(agent, '--check', `echo x > cover.out; ${QUICK}`, '--deny', 'README.md');
  expectOutcome(run, 'met');
  expect(p.changed(run)).toEqual(Object.keys(fixed('add', 'mul', 'neg')));
  expect(agent.prompt(2)).toMatch(/README.md were outside the scope/);
});

test.each([
  ['--max-tokens', '1k', /tokens/],
  ['--max-cost', '$1', /cost/],
  ['--max-time', '3s', /time/],
])('%s ends a turn in the middle and keeps its work', async (flag, value, reason) => {
  const p = project();
  const agent = p.agent('fix add; echo x > $NOTES/agent; usage 2000 2; heartbeat agent');
  const run = await p.quick(agent, flag, value);
  expect(run).toMatchObject({ outcome: 'over-budget', reason: expect.stringMatching(reason), files: ['src/add.js'] });
  await p.expectStill('agent');
});

test('a larger budget and a note send a run on', async () => {
  const p = project();
  const agent = p.agent('[ $CALL = 1 ] && fix add || fix mul neg');
  const { id } = await p.quick(agent, '--max-turns', '1');
  expect(await p.json(['resume', id])).toMatchObject({ outcome: 'over-budget', turns: 1 });
  expectOutcome(await p.json(['resume', id, '--max-turns', '2', '--note', 'Look at mul']), 'met');
  expect(agent.prompt(2)).toContain('Look at mul');
});

test.each([
  ['--idle-timeout', 'sleep 600', 'silent'],
  ['--turn-timeout', 'while sleep 0.1; do echo busy; done', 'it ran for'],
])('%s cuts a turn short, and the builder goes on', async (flag, hang, said) => {
  const p = project();
  const agent = p.agent(`if [ $CALL = 1 ]; then fix add; ${hang}; else fix mul neg; fi`);
  expectOutcome(await p.quick(agent, flag, '2s'), 'met');
  expect(agent.roles()).toEqual(['build', 'build']);
  expect(agent.prompt(2)).toContain(said);
});

test('a check that hangs is a failure that the agent hears of', async () => {
  const p = project();
  const agent = p.agent('fix add');
  expectOutcome(
    await p.goal(agent, '--check', 'grep -q 777 src/add.js && sleep 600; true', '--check-timeout', '1s'),
    'met',
  );
  expect(agent.prompt(1)).toContain('timed out after 1s');
});

const limit = (ms) => `echo '{"type":"error","kind":"rate-limit","retryAfterMs":${ms}}'; exit 1`;

test('a rate limit costs no turn, and holds every run on the account', async () => {
  const p = project();
  const agent = p.agent(`date +%s%3N >> $NOTES/calls; [ $CALL = 1 ] && { ${limit(4000)}; }; fix add mul neg`);
  const first = p.quick(agent, '--max-turns', '1');
  await until(async () => agent.calls() && (await p.json(['runs']))[0]?.state === 'waiting', 'the wait');
  for (const run of await Promise.all([first, p.quick(agent)])) expect(run).toMatchObject({ outcome: 'met', turns: 1 });
  const [limited, ...later] = p.note('calls').trim().split('\n').map(Number);
  expect(Math.min(...later) - limited).toBeGreaterThanOrEqual(4000);
});

test.each([
  ['a limit of ages', limit(9e15), [], 'needs-human', 1],
  ['a limit with --on-limit stop', limit(60_000), ['--on-limit', 'stop'], 'agent-failed', 1],
  ['a bad login', `echo '{"type":"error","kind":"auth"}'; exit 1`, [], 'agent-failed', 1],
  ['crashes', 'exit 7', [], 'agent-failed', 3],
  ['a question', `answer '{"blocked":"Which rounding?"}'`, [], 'needs-human', 1],
  ['talk of limits', 'echo "Error: 429 rate limit exceeded, invalid API key"; fix add mul neg', [], 'met', 1],
  ['a missing program', '', ['--check', 'no-such-runner --all'], 'check-broken', 0],
  ['a failed set-up', '', ['--setup', 'exit 3'], 'check-broken', 0],
])('%s', async (_, script, flags, outcome, calls) => {
  const p = project();
  const agent = p.agent(script);
  expectOutcome(await p.quick(agent, ...flags), outcome);
  expect(agent.calls()).toBe(calls);
});

test('no process outlives its turn, even one that left its group and its environment', async () => {
  const p = project();
  const agent = p.agent(`setsid env -i bash -c 'while :; do echo x >> $0; /bin/sleep 0.1; done' $NOTES/daemon &
    until [ -s $NOTES/daemon ]; do sleep 0.05; done; fix add mul neg`);
  expectOutcome(await p.quick(agent), 'met');
  await p.expectStill('daemon');
});
