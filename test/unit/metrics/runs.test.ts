import { describe, expect, test } from 'vitest';
import { baselineWarnings } from '../../../src/core/checks/baseline.ts';
import { openEndedMetric, parseMetric } from '../../../src/core/metrics/rule.ts';
import { evidenceFor } from '../../../src/core/proof/evidence.ts';
import { world } from '../../support/world.ts';

const NOISE = [100, 108, 93, 104, 97, 111, 90, 102, 95];
const MINIMIZE = openEndedMetric('ms', 'minimize');

const costing = (cost, more = {}) => ({ tests: 'a+', cost, ...more });

/** Plays a goal whose check prints a tree's cost, times each of `percents` in turn. */
function play(rules, moves, { percents = NOISE, start = costing(1000), drift = 0, ...keys } = {}) {
  let runs = 0;
  const measure = ({ cost }) => {
    const percent = percents[runs++ % percents.length] - drift * runs;
    return cost === undefined || Number.isNaN(percent) ? {} : { ms: (cost * percent) / 100 };
  };
  const metrics = [rules].flat().map((rule) => (typeof rule === 'string' ? parseMetric(rule) : rule));
  const run = world(start, moves, { metrics, measure, ...keys });
  return { ...run, runs, pairs: run.entries.filter(({ type }) => type === 'sampled-pair').length };
}

const idle = (turns) => Array.from({ length: turns }, (_, salt) => costing(1000, { salt }));
const ranks = ({ state }) => state.work.checkpoints.slice(1).map(({ judgement }) => judgement.rank);

describe('a target', () => {
  test('is not met by a lucky sample, and luck is no progress', () => {
    const run = play('ms <= 600', idle(9), { percents: [100, 121, 89, 52, 54, 113, 97, 126, 84, 108, 93, 117] });
    expect(run).toMatchObject({ outcome: 'stalled', turns: 5 });
    expect(new Set(ranks(run))).toEqual(new Set(['level']));
  });

  test('is not met by a machine that gets faster', () => {
    expect(play('ms <= 900', idle(5), { drift: 0.8 }).outcome).toBe('stalled');
  });

  test('is not met because the base has come down to it', () => {
    const percents = [26, 24, 28, 25, 27, 24, 26, ...Array(60).fill([20, 19, 18, 20, 19]).flat()];
    expect(play('ms <= 200', idle(5), { percents }).outcome).toBe('stalled');
  });

  test('is not met by one lucky run after the samples of the start have failed', () => {
    const percents = [373, Number.NaN, Number.NaN, Number.NaN, 140, ...Array(40).fill(NOISE).flat()];
    const run = play('ms <= 0.5x', idle(5), { percents });
    expect(run.outcome).toBe('stalled');
    expect(baselineWarnings(run.state)).toContainEqual(expect.stringContaining('gave no value in 3 of 4 runs'));
  });

  test.each([12, 13])('is met although run %i of the benchmark fails', (failed) => {
    const percents = Array(9).fill(NOISE).flat().with(failed, Number.NaN);
    expect(play('ms <= 0.5x', [costing(200)], { percents })).toMatchObject({ outcome: 'met', turns: 1 });
  });

  test('is met by a real gain, which the result describes', () => {
    const run = play('ms <= 0.7x', [costing(590)]);
    expect(run).toMatchObject({ outcome: 'met', pairs: 8 });
    expect(run.reason).toMatch(/^ms went from \d+ to [\d.]+, [34]\d% faster \(3\d to 4[1-9]%\), 8 samples each\.$/);
  });

  test('is the evidence, and the checks are not said to have failed', () => {
    const { state } = play('ms <= 0.5x', [costing(500)], { percents: [100] });
    const proof = evidenceFor(state, state.work.checkpoints.at(-1));
    expect(proof.map(({ detail }) => detail)).toContain('ms went from 1000 to 500, 50% faster.');
  });

  test('keeps a gain that falls short, and drops a loss', () => {
    const run = play('ms <= 0.5x', [costing(700), costing(950), costing(1000)], { budget: { turns: 3 } });
    expect(ranks(run)).toEqual(['better', 'worse', 'worse']);
    expect(run).toMatchObject({ outcome: 'over-budget', delivered: costing(700), roles: ['build', 'build', 'build'] });
  });

  test('that is steady is sampled only at the start', () => {
    const run = play('ms <= 0.5x', [costing(700), costing(500)], { percents: [100] });
    expect(run).toMatchObject({ outcome: 'met', pairs: 0, reason: 'ms went from 1000 to 500, 50% faster.' });
    expect(run.steps.slice(run.steps.findIndex(({ kind }) => kind === 'turn')).map(({ kind }) => kind)).not.toContain(
      'sample',
    );
  });

  test('that is too close to the start for the noise gets a warning', () => {
    expect(baselineWarnings(play('ms <= 0.97x', []).state)).toEqual([expect.stringContaining('noise is too large')]);
    expect(baselineWarnings(play('ms <= 0.5x', []).state)).toEqual([]);
  });

  test('of a benchmark that the change adds is sampled alone', () => {
    const start = { tests: 'a+' };
    expect(play('ms <= 600', [costing(400)], { start })).toMatchObject({ outcome: 'met', pairs: 0 });
    expect(play('ms <= 600', [costing(1000)], { start, percents: [55, 100, 110, 95] }).outcome).toBe('stalled');
  });

  test('is not sampled for work that fails its checks', () => {
    expect(play('ms <= 0.5x', [costing(100, { tests: 'a-' })])).toMatchObject({ outcome: 'stalled', pairs: 0 });
  });

  test.each([
    ['ms <= 50%', costing(40), '"ms <= 0.5x"'],
    ['ms <= 0.5x', { tests: 'a+' }, 'needs a value at the start'],
    ['ms <= 0.5x', costing(0), 'is 0 at the start'],
  ])('%s that cannot work is refused before any turn', (rule, start, words) => {
    const run = play(rule, [costing(1)], { start });
    expect(run).toMatchObject({ outcome: 'check-broken', turns: 0, reason: expect.stringContaining(words) });
  });
});

describe('a limit that the start is within', () => {
  const start = costing(1000, { tests: 'a-' });

  test.each(['ms <= 1x', 'ms <= 1.1x', 'ms <= 1200'])('%s holds through noise, and not through a loss', (rule) => {
    expect(play(rule, [costing(1000)], { start }).outcome).toBe('met');
    expect(play(rule, [costing(1600)], { start }).outcome).toBe('stalled');
  });

  test('costs no samples while it is far away', () => {
    expect(play('ms <= 5000', [costing(1000)], { start })).toMatchObject({ outcome: 'met', pairs: 0 });
  });
});

describe('a metric without a target', () => {
  const budget = { patience: 2 };

  test.each([[NOISE], [[100]]])('keeps gains, drops the rest at once, and ends with patience', (percents) => {
    const moves = [costing(600), costing(900), costing(300), costing(300, { salt: 1 }), costing(300, { salt: 2 })];
    const run = play(MINIMIZE, moves, { budget, percents });
    expect(run).toMatchObject({ outcome: 'met', turns: 5, delivered: costing(300) });
    expect(run.reason).toMatch(/(69|7[01])% faster.* Patience ran out/);
    expect(run.steps.filter(({ kind }) => kind === 'rewind')).toHaveLength(3);
  });

  test('is met if the agent runs out of ideas after a gain', () => {
    const blocked = (cost) => costing(cost, { blocked: 'No more ideas.' });
    expect(play(MINIMIZE, [costing(600), blocked(900)])).toMatchObject({
      outcome: 'met',
      delivered: costing(600),
      reason: expect.stringContaining('No more ideas.'),
    });
    const idler = play(MINIMIZE, [costing(600), blocked(600)], { verifier: 'cmd:v', verdicts: ['approve'] });
    expect([idler.outcome, ranks(idler)]).toEqual(['met', ['better', 'level']]);
    expect(play(MINIMIZE, [blocked(1000)]).outcome).toBe('needs-human');
  });

  test('sees a gain that is smaller than the changes of the machine’s load', () => {
    const loads = [100, 300, 180, 90, 260, 140].flatMap((load) => [load, load + 2, load + 1, load + 3]);
    const percents = [...NOISE.slice(0, 8), ...Array(5).fill(loads).flat()];
    expect(play(MINIMIZE, [costing(700)], { budget, percents })).toMatchObject({
      outcome: 'met',
      reason: expect.stringMatching(/30% faster \(29 to 3[01]%\)/),
    });
  });

  test('is not met without a gain', () => {
    const run = play(MINIMIZE, idle(2), { budget });
    expect(run).toMatchObject({ outcome: 'stalled', commit: run.base });
  });

  test('may be maximized', () => {
    const run = play(openEndedMetric('ms', 'maximize'), [costing(500), costing(2000)], { budget });
    expect(run).toMatchObject({ outcome: 'met', delivered: costing(2000) });
  });

  test.each([
    ['a check', costing(100, { tests: 'a-' }), {}],
    ['a holdout', costing(100, { failsHoldout: true }), { holdouts: [{ run: 'hidden' }] }],
    ['the verifier’s approval', costing(100), { verifier: 'cmd:v', verdicts: ['approve', 'reject'] }],
  ])('never gains at the price of %s', (_, move, keys) => {
    const run = play(MINIMIZE, [costing(600), move], { ...keys, budget: { turns: 2 } });
    expect(run).toMatchObject({
      outcome: 'met',
      delivered: costing(600),
      reason: expect.stringContaining('The turns ran out.'),
    });
  });

  test('pays the verifier only for gains', () => {
    const run = play(MINIMIZE, [costing(600), costing(700), costing(800)], {
      budget,
      verifier: 'cmd:v',
      verdicts: ['approve'],
    });
    expect(run.roles).toEqual(['build', 'verify', 'build', 'build']);
  });

  test('keeps the repair of a gain that the verifier rejected', () => {
    const repaired = costing(600, { salt: 1 });
    const run = play(MINIMIZE, [costing(600), repaired], {
      budget,
      verifier: 'cmd:v',
      verdicts: ['reject', 'approve'],
    });
    expect(run).toMatchObject({ outcome: 'met', delivered: repaired });
  });

  test('delivers its best gain when the time ends in a turn', () => {
    const run = play(MINIMIZE, [costing(600), { ...costing(100, { tests: 'a-' }), ms: 60_000 }], {
      budget: { timeMs: 30_000 },
    });
    expect(run).toMatchObject({
      outcome: 'met',
      delivered: costing(600),
      reason: expect.stringContaining('time budget'),
    });
  });

  test('asks for approval once, at the end', () => {
    const moves = [600, 300, 900].map((cost) => costing(cost, { path: 'auth/a.js' }));
    const run = play(MINIMIZE, moves, { review: ['auth/**'], budget: { turns: 3 } });
    expect(run).toMatchObject({ outcome: 'needs-human', turns: 3, delivered: moves[1] });
    const approved = run.go({ type: 'approved', commit: run.commit }, { type: 'resumed', budget: {} });
    expect(approved).toMatchObject({ outcome: 'met', turns: 3, delivered: moves[1] });
  });
});
