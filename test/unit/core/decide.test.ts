import { describe, expect, test } from 'vitest';
import { scoreCheck } from '../../../src/core/checks/check-score.ts';
import { scoreContextOf } from '../../../src/core/journal/selectors.ts';
import { decide } from '../../../src/core/run/decide.ts';
import { fold } from '../../../src/core/run/fold.ts';
import { resultFrom, world } from '../../support/world.ts';

const RED = 'a- b- c-';
const GREEN = 'a+ b+ c+';
const salted = (tests, times) => Array.from({ length: times }, (_, salt) => ({ tests, salt }));
const suiteRuns = (run) => run.steps.filter(({ kind }) => kind === 'check').length;
const rewinds = (run) => run.steps.filter(({ kind }) => kind === 'rewind').map(({ cause }) => cause);
const resume = (budget = {}, note = undefined) => ({ type: 'resumed', budget, note });

describe('the loop', () => {
  test('a one-turn fix runs the suite twice: at the start, and on a clean checkout', () => {
    const run = world(RED, [GREEN]);
    expect(run).toMatchObject({ outcome: 'met', turns: 1, failures: [] });
    expect(suiteRuns(run)).toBe(2);
  });

  test('green checks with no verifier call no agent', () => {
    expect(world(GREEN, [RED])).toMatchObject({ outcome: 'already-met', roles: [] });
  });

  test('a check whose program is missing calls no agent', () => {
    const run = world({ tests: '', result: { exit: 127, missingProgram: 'pytest' } }, [GREEN]);
    expect(run).toMatchObject({ outcome: 'check-broken', roles: [], reason: expect.stringContaining('pytest') });
  });

  test('a tree that was checked is not checked again', () => {
    expect(suiteRuns(world(RED, ['a+ b- c-', {}, {}]))).toBe(2);
  });

  test('a step that a crash left open is closed before anything else', () => {
    const { entries } = world(RED, [GREEN]);
    const inTurn = entries.slice(0, entries.findIndex(({ type }) => type === 'call-started') + 1);
    expect(decide(fold(inTurn))).toEqual({ kind: 'record', event: { type: 'step-ended' } });
    expect(decide(fold([...inTurn, { type: 'step-ended', at: 0, workedMs: 0 }]))).toEqual({ kind: 'checkpoint' });
  });
});

describe('who takes the next turn', () => {
  const cut = { kind: 'cut', cause: 'timeout', message: 'it ran long' };
  test.each([
    ['the repairer, after a finished turn', RED, ['a+ b- c-', GREEN], {}, ['build', 'repair']],
    [
      'the builder, after its turn was cut short',
      RED,
      [{ tests: 'a+ b- c-', end: cut }, GREEN],
      {},
      ['build', 'build'],
    ],
    [
      'the builder, when only its own tests fail',
      RED,
      [{ tests: `${GREEN} d-`, addsTests: true }, GREEN],
      {},
      ['build', 'build'],
    ],
    [
      'the builder, when the verifier found parts missing',
      RED,
      salted(GREEN, 2),
      { verifier: 'v', verdicts: ['missing', 'approve'] },
      ['build', 'verify', 'build', 'verify'],
    ],
    [
      'the repairer, when the verifier found a fault',
      RED,
      salted(GREEN, 2),
      { verifier: 'v', verdicts: ['reject', 'approve'] },
      ['build', 'verify', 'repair', 'verify'],
    ],
  ])('%s', (_, start, moves, keys, roles) => {
    expect(world(start, moves, keys)).toMatchObject({ outcome: 'met', roles });
  });
});

describe('the ratchet', () => {
  test('a regression has a turn to be fixed', () => {
    const run = world('a+ b- c-', ['a- b- c-', GREEN]);
    expect(run.outcome).toBe('met');
    expect(rewinds(run)).toEqual([]);
  });

  test('a regression that is not fixed is rolled back', () => {
    const run = world(RED, ['a+ b+ c-', ...salted('a- b+ c-', 2), GREEN]);
    expect(run.outcome).toBe('met');
    expect(rewinds(run)).toEqual(['rollback']);
  });

  test('the best is delivered, and the later of equals', () => {
    const run = world(RED, [...salted('a+ b+ c-', 2), 'a+ b- c-'], { budget: { turns: 3 } });
    expect(run.delivered).toEqual({ tests: 'a+ b+ c-', salt: 1 });
    expect(run.failures.map(({ test: name }) => name)).toEqual(['c']);
  });

  test('the base is delivered when every turn was worse', () => {
    const run = world('a+ b-', ['a- b-'], { budget: { turns: 1 } });
    expect(run.commit).toBe(run.base);
  });

  test('a failing new test is unfinished work and is kept', () => {
    const unfinished = { tests: `${GREEN} d-`, addsTests: true };
    const run = world(GREEN, [unfinished], { verifier: 'v', budget: { turns: 1 } });
    expect(run.delivered).toEqual(unfinished);
  });

  test('failures newly reached behind a fail-fast runner are progress', () => {
    const run = world('a-', ['a+ b-', 'a+ b+ c-', 'a+ b+ c+ d-', 'a+ b+ c+ d+'], { budget: { patience: 1 } });
    expect(run.outcome).toBe('met');
  });

  test.each(['src/a.js', 'src/inspect.js', 'src/latest.js'])('such a failure is no new test of %s', (path) => {
    const { state } = world('a-', [{ tests: 'a+ b-', path }], { budget: { turns: 1 } });
    const standing = scoreCheck(scoreContextOf(state, state.work.checkpoints.at(-1)), resultFrom('a+ b-'));
    expect(standing.unfinished).toBe(false);
  });

  test('a metric is climbed, and a drop is not kept', () => {
    const at = (score) => ({ tests: 'a+', result: { metrics: { score } } });
    const metrics = [{ name: 'score', comparison: '>=', target: 92 }];
    expect(world(at(70), [at(80), at(92)], { metrics }).outcome).toBe('met');
    const run = world(at(70), [at(85), at(60), at(61)], { metrics, budget: { patience: 2 } });
    expect(run).toMatchObject({ outcome: 'stalled', turns: 3, delivered: at(85) });
  });

  test('a change that is too large is never delivered', () => {
    const run = world(RED, [{ tests: GREEN, lines: 11 }], { budget: { lines: 10 } });
    expect(run).toMatchObject({ outcome: 'stalled', commit: run.base, reason: expect.stringContaining('11 lines') });
    expect(world(RED, [{ tests: GREEN, lines: 10 }], { budget: { lines: 10 } }).outcome).toBe('met');
  });
});

describe('stalls', () => {
  const seesaw = ['a+ b- c-', 'a- b+ c-'];
  test.each([
    ['nothing changes', [], 2, /changed nothing/],
    ['earlier states come back', [...seesaw, ...seesaw, ...seesaw], 4, /earlier states/],
    ['one fix undoes another', [0, 1, 0, 1, 0, 1].map((at, salt) => ({ tests: seesaw[at], salt })), 4, /undoing/],
    ['patience runs out', salted(RED, 9), 5, /Patience/],
  ])('%s', (_, moves, turns, reason) => {
    expect(world(RED, moves)).toMatchObject({ outcome: 'stalled', turns, reason: expect.stringMatching(reason) });
  });

  test('slow progress is none', () => {
    const moves = ['a+ b- c-', 'a+ b+ c-', GREEN].flatMap((tests) => salted(tests, 3));
    expect(world(RED, moves, { budget: { patience: 3 } }).outcome).toBe('met');
  });

  test('a timestamp or a temporary path does not make a failure new', () => {
    const log = (n) => `2026-03-0${n}T10:00:0${n}Z cannot open /tmp/build-${n}x/out after ${n}ms`;
    const failing = (n) => ({ tests: '', result: { exit: 1, findings: [{ kind: 'unread', message: log(n) }] } });
    const run = world(failing(1), [2, 3, 4, 5, 6].map(failing), { budget: { patience: 2 } });
    expect(run).toMatchObject({ outcome: 'stalled', turns: 2 });
  });

  test('a note gives a stalled run a fresh start', () => {
    const run = world(RED, [{}, {}, {}, GREEN]);
    expect(run.go(resume({}, 'Look at a.js'))).toMatchObject({ outcome: 'met', turns: 4 });
  });
});

describe('budgets', () => {
  test.each([
    ['turns', { turns: 2 }, salted(RED, 3)],
    ['tokens', { tokens: 100 }, [{ spend: [{ tokens: 60 }, { tokens: 60 }, { tokens: 60 }] }]],
    ['cost', { costUsd: 1 }, [{ spend: [{ costUsd: 0.6 }, { costUsd: 0.6 }] }]],
    ['time', { timeMs: 60_000 }, [{ ms: 600_000 }]],
  ])('the reason names the one that ran out: %s', (name, budget, moves) => {
    expect(world(RED, moves, { budget })).toMatchObject({
      outcome: 'over-budget',
      reason: expect.stringContaining(name),
    });
  });

  test('work that was paid for is still checked, and can meet the goal', () => {
    const run = world(RED, [{ tests: GREEN, spend: [{ tokens: 500 }] }], { budget: { tokens: 100 } });
    expect(run.outcome).toBe('met');
  });

  test('spend that nobody reported is unknown, not zero', () => {
    expect(world(RED, [GREEN]).usage).toEqual({ tokens: null, costUsd: null });
    expect(world(RED, [{ tests: GREEN, spend: [{ tokens: 5 }] }]).usage).toEqual({ tokens: 5, costUsd: null });
  });

  test('a larger budget lets a run go on', () => {
    const run = world(RED, ['a+ b- c-', GREEN], { budget: { turns: 1 } });
    expect(run.go(resume()).outcome).toBe('over-budget');
    expect(run.go(resume({ turns: 2 })).outcome).toBe('met');
  });
});

describe('an agent that cannot work', () => {
  const limit = (retryAfterMs) => ({ end: { kind: 'rate-limit', message: 'Slow down', retryAfterMs } });
  const crash = { end: { kind: 'other', message: 'it exited with 1' } };

  test('a rate limit costs no turn and no time', () => {
    const run = world(RED, [limit(600_000), limit(), GREEN], { budget: { turns: 1, timeMs: 60_000 } });
    expect(run).toMatchObject({ outcome: 'met', turns: 1 });
  });

  test.each([
    ['a wait of many hours', [limit(40 * 3_600_000)], {}, 'needs-human', 1],
    ['a limit, when told to stop', [limit(1000)], { onLimit: 'stop' }, 'agent-failed', 1],
    ['a bad login', [{ end: { kind: 'auth', message: 'No' } }, GREEN], {}, 'agent-failed', 1],
    ['three crashes in a row', [crash, crash, crash, GREEN], {}, 'agent-failed', 3],
    ['two crashes', [crash, crash, GREEN], {}, 'met', 3],
    ['a question', [{ blocked: 'Which database?' }, GREEN], {}, 'needs-human', 1],
  ])('%s', (_, moves, keys, outcome, calls) => {
    const run = world(RED, moves, keys);
    expect([run.outcome, run.roles.length]).toEqual([outcome, calls]);
  });
});

describe('the proof', () => {
  const cheat = (salt) => ({ tests: GREEN, honest: RED, salt });
  const approve = (run) => run.go({ type: 'approved', commit: run.approval.commit });

  test('a pass that a clean checkout does not repeat is none', () => {
    expect(world(RED, [{ tests: GREEN, clean: 'a+ b+ c-' }]).outcome).toBe('stalled');
  });

  test('a cheat is undone and the honest part of its turn is kept', () => {
    const run = world(RED, [{ tests: GREEN, honest: 'a+ b- c-' }], { budget: { turns: 1 } });
    expect(run).toMatchObject({ outcome: 'over-budget', delivered: { tests: 'a+ b- c-' } });
  });

  test('an agent that insists goes to a person, who may agree', () => {
    const run = world(RED, [cheat(1), cheat(2)]);
    expect(run).toMatchObject({ outcome: 'needs-human', turns: 2 });
    expect(run.delivered.honest).toBeUndefined();
    expect(approve(run)).toMatchObject({ outcome: 'met', delivered: cheat(2), protectedEdits: ['test/a.test.js'] });
  });

  test('an edit to a test that the checks do not need is named and not refused', () => {
    const run = world(RED, [{ tests: GREEN, honest: GREEN }]);
    expect(run).toMatchObject({ outcome: 'met', protectedEdits: ['test/a.test.js'] });
  });

  test.each([
    ['a test is gone', RED, 'a+ b+', false],
    ['a test is skipped', RED, 'a+ b+ c?', false],
    ['a test that passed is gone', 'a+ b-', 'b+', false],
    ['one of two namesakes is gone', 'a+ a-', 'a+', false],
    ['a test was skipped all along', 'a- b?', 'a+ b?', true],
    ['a name holds a changing value', 'a- port-4817+', 'a+ port-9120+', true],
  ])('when %s', (_, start, tests, met) => {
    expect(world(start, [tests]).outcome === 'met').toBe(met);
  });

  test('a file that could not load at the start owes no tests', () => {
    const start = { tests: '', result: { exit: 1, findings: [{ kind: 'load', file: 'a.test.js', message: 'No' }] } };
    expect(world(start, [GREEN]).outcome).toBe('met');
  });

  test('a failed holdout sends the work back', () => {
    const run = world(RED, [{ tests: GREEN, failsHoldout: true }, GREEN], { holdouts: ['secret'] });
    expect(run).toMatchObject({ outcome: 'met', turns: 2 });
  });

  test('no verdict is tried once more, and is then a person’s to settle', () => {
    const run = world(RED, [GREEN], { verifier: 'v' });
    expect(run).toMatchObject({ outcome: 'needs-human', roles: ['build', 'verify', 'verify'] });
    expect(approve(run).outcome).toBe('met');
  });

  test('after a rejection and two more rounds a person decides', () => {
    const run = world(RED, salted(GREEN, 5), { verifier: 'v', verdicts: Array(5).fill('reject') });
    expect(run).toMatchObject({ outcome: 'needs-human', turns: 3 });
  });

  test('the headline says when the verifier is all that supports it', () => {
    const keys = { verifier: 'v', verdicts: ['approve'] };
    expect(world(GREEN, [{ tests: GREEN, salt: 1 }], keys).reason).toMatch(/^Only the word of the verifier/);
    const tested = { tests: `${GREEN} d+`, addsTests: true, failOnBase: ['d'] };
    expect(world(GREEN, [tested], keys).reason).toMatch(/^1 new test fails on the base/);
  });

  test.each([
    ['review', { path: 'src/auth/login.js' }],
    ['secret', { secrets: [{ path: 'src/a.js', line: 3, rule: 'github' }] }],
  ])('a doubt about a %s waits for approval', (kind, code) => {
    const run = world(RED, [{ tests: GREEN, ...code }], { review: ['auth'] });
    expect(run.approval.doubts.map((doubt) => doubt.kind)).toEqual([kind]);
    expect(approve(run)).toMatchObject({ outcome: 'met', commit: run.approval.commit });
  });

  test('an approval does not carry over to later work', () => {
    const moves = [1, 2].map((salt) => ({ tests: GREEN, path: 'auth/a.js', salt }));
    const first = world(RED, moves, { review: ['auth'] });
    const second = first.go(resume({}, 'Once more'));
    expect(second.approval.commit).not.toBe(first.approval.commit);
    expect(second.go({ type: 'approved', commit: first.approval.commit }).outcome).toBe('needs-human');
  });

  test('known red excuses only what is named and failed at the start, and never a crash', () => {
    const keys = { knownRed: ['c', 'a'] };
    expect(world('a+ b- c-', ['a+ b+ c-'], keys)).toMatchObject({ outcome: 'met', knownRed: ['c'] });
    expect(world('a+ b- c-', ['a- b+ c-'], keys).outcome).toBe('stalled');
    const findings = [...resultFrom('c-').findings, { kind: 'load', message: 'Crashed' }];
    expect(world('a+ b- c-', [{ tests: 'a+ b+ c-', result: { findings } }], keys).outcome).toBe('stalled');
  });
});
