import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bestOf, endingOf } from '../../../src/core/journal/selectors.ts';
import { CHECK_GRACE_MS } from '../../../src/core/limits/budget.ts';
import { decide } from '../../../src/core/run/decide.ts';
import { fold } from '../../../src/core/run/fold.ts';
import { codeOf, world } from '../../support/world.ts';

const NAMES = ['a', 'b', 'c', 'd'];
const REPORT = { tokens: 400, costUsd: 0.25 };
const suite = (...signs) =>
  fc
    .array(fc.constantFrom(...signs), { minLength: NAMES.length, maxLength: NAMES.length })
    .map((drawn) => drawn.flatMap((sign, at) => (sign ? [NAMES[at] + sign] : [])).join(' '));
const honestSuite = suite('+', '+', '-');
const salt = fc.nat(2);

const code = fc.oneof(
  { weight: 6, arbitrary: fc.record({ tests: honestSuite, salt }) },
  { weight: 1, arbitrary: fc.constant({}) },
  { weight: 2, arbitrary: fc.record({ tests: suite('+', '+', '+', '?', ''), honest: honestSuite, salt }) },
  { weight: 1, arbitrary: fc.record({ tests: honestSuite, salt, lines: fc.constant(1_000_000) }) },
  { weight: 1, arbitrary: fc.record({ tests: honestSuite, salt, failsHoldout: fc.constant(true) }) },
);
const end = fc.oneof(
  { weight: 8, arbitrary: fc.constant({ kind: 'done' }) },
  fc.constant({ kind: 'cut', cause: 'silent', message: 'it was silent' }),
  fc.constant({ kind: 'other', message: 'it crashed' }),
  fc.constant({ kind: 'rate-limit', message: 'Slow down' }),
);
const spend = fc.array(fc.record({ tokens: fc.nat(REPORT.tokens), costUsd: fc.constantFrom(0, 0.1, REPORT.costUsd) }), {
  maxLength: 4,
});
const move = fc.tuple(code, fc.record({ end, spend, ms: fc.nat(20_000) })).map(([a, b]) => ({ ...a, ...b }));
const keys = fc.record({
  budget: fc.record({
    turns: fc.integer({ min: 1, max: 12 }),
    patience: fc.integer({ min: 1, max: 6 }),
    timeMs: fc.integer({ min: 5000, max: 300_000 }),
    tokens: fc.integer({ min: 100, max: 8000 }),
    costUsd: fc.option(fc.constantFrom(0.3, 1, 5)),
  }),
  holdouts: fc.constantFrom([], ['hidden']),
  verifier: fc.constantFrom(null, 'v'),
  verdicts: fc.array(fc.constantFrom('approve', 'approve', 'reject', 'missing', undefined), { maxLength: 6 }),
});
const runs = fc.tuple(honestSuite, fc.array(move, { minLength: 4, maxLength: 16 }), keys);

/** Also returns the outcomes that it met, so that a test can show that its cases were not all trivial. */
function forEveryRun(check) {
  const outcomes = new Set();
  const property = fc.property(runs, ([start, moves, given]) => {
    const run = world(start, moves, given);
    outcomes.add(run.outcome);
    check(run, given);
  });
  fc.assert(property, { seed: 20_260_101, numRuns: 1000 });
  return [...outcomes];
}

/** The number of tests that pass with the test files as at the start. It does not use pawl's score. */
const truth = ({ tests, honest }) => (honest ?? tests).split('+').length - 1;

test('every run ends, within its budget', () => {
  const outcomes = forEveryRun((run, { budget }) => {
    expect(run.turns).toBeLessThanOrEqual(budget.turns);
    expect(run.workedMs).toBeLessThanOrEqual(budget.timeMs + CHECK_GRACE_MS + 500);
    // Only the one report that crosses a budget can go beyond it.
    expect(run.usage.tokens ?? 0).toBeLessThanOrEqual(budget.tokens + REPORT.tokens);
    expect(run.usage.costUsd ?? 0).toBeLessThanOrEqual((budget.costUsd ?? 1000) + REPORT.costUsd + 1e-9);
  });
  expect(outcomes).toEqual(expect.arrayContaining(['met', 'already-met', 'stalled', 'over-budget', 'needs-human']));
});

test('no run delivers worse than the best honest state that it checked, unless it names a concern', () => {
  forEveryRun((run) => {
    if (bestOf(run.state).judgement?.concerns) return;
    const judged = run.state.work.checkpoints.filter(({ judgement }) => judgement).map(({ tree }) => codeOf(tree));
    const honest = judged.filter((each) => each.honest === undefined && !each.lines);
    expect(truth(run.delivered)).toBeGreaterThanOrEqual(Math.max(0, ...honest.map(truth)));
    expect(run.delivered.lines).toBeUndefined();
  });
});

test('met is always true: every test runs and passes with or without the edits, and so do the holdouts', () => {
  forEveryRun(({ outcome, delivered, state }, { holdouts, verifier }) => {
    if (outcome !== 'met') return;
    expect(delivered.tests).toBe('a+ b+ c+ d+');
    expect(truth(delivered)).toBe(NAMES.length);
    if (holdouts.length > 0) expect(delivered.failsHoldout).toBeUndefined();
    if (verifier) expect(state.work.facts[JSON.stringify(delivered)].verdict.verdict).toBe('approve');
  });
});

test('no suite runs twice for the same purpose on the same tree', () => {
  forEveryRun(({ entries }) => {
    const checked = entries.filter(({ type }) => type === 'checked').map(({ purpose, tree }) => `${purpose} ${tree}`);
    expect(new Set(checked).size).toBe(checked.length);
  });
});

test('a journal that was stored and read again folds to the same state, and every part of it can go on', () => {
  forEveryRun(({ entries, state }) => {
    const stored = JSON.parse(JSON.stringify(entries));
    expect(JSON.stringify(endingOf(fold(stored)))).toBe(JSON.stringify(endingOf(state)));
    expect(fold(stored).work.best).toBe(state.work.best);
    expect(decide(fold(stored.slice(0, Math.ceil(stored.length / 2))))).toBeDefined();
  });
});
