import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withSettings } from '../../../src/config/parse/edit-yaml.ts';
import { formatLesson, lessonsThatApply, lessonText, parseLessons } from '../../../src/core/learning/lesson.ts';
import { slotsPerDay } from '../../../src/core/loops/schedule.ts';
import { assessGain } from '../../../src/core/run/kinds/experiment/change.ts';
import { evaluate } from '../../../src/core/run/kinds/experiment/evaluate.ts';
import { splitRuns } from '../../../src/core/run/kinds/experiment/split.ts';
import {
  estimateMean,
  estimateProportion,
  permutationTest,
} from '../../../src/core/run/kinds/experiment/statistics.ts';
import { prepareOffer } from '../../../src/runs/steps/experiment/edit-config.ts';
import { tempFolder } from '../../support/project.ts';

const SEEDED = { seed: 8, numRuns: 200 };

test('the intervals and the test agree with values worked out by formula', () => {
  expect(estimateProportion(8, 10)).toMatchObject({ low: expect.closeTo(0.4902, 3), high: expect.closeTo(0.9433, 3) });
  expect(estimateMean([2, 4, 6, 8])).toMatchObject({
    value: 5,
    low: expect.closeTo(0.892, 2),
    high: expect.closeTo(9.108, 2),
  });
  expect([estimateMean([]), estimateMean([3])]).toEqual([null, { value: 3, low: 0, high: null }]);
  // Of the 70 ways to deal 8 trials, 2 are as one-sided.
  expect(permutationTest([[Array(4).fill(0), Array(4).fill(1)]])).toBeCloseTo(2 / 70, 2);
  expect(permutationTest([[Array(3).fill(0.1), Array(3).fill(0.1)]])).toBe(1);
});

/** Each case is the baseline's passes and the candidate's, as 0s and 1s. */
function evaluated(cases, costs = [1, 1]) {
  const trials = cases.flatMap((sides, at) =>
    sides.flatMap((side, arm) =>
      [...side].map((passed, round) => ({
        case: String(at),
        round,
        arm: arm ? 'candidate' : 'baseline',
        result: passed === '1' ? 'passed' : 'failed',
        usage: { tokens: null, costUsd: costs[arm] },
      })),
    ),
  );
  return evaluate({ cases: Object.keys(cases), baseline: { label: 'a' } }, 'b', trials);
}

test.each([
  ['passes more often', Array(3).fill(['000', '111']), [1, 1], true],
  ['passes less often', Array(3).fill(['111', '000']), [1, 0.1], false],
  ['only noise', Array(3).fill(['010', '011']), [1, 1], false],
  ['single case', [['00000000', '11111111'], ...Array(2).fill(['1', '1'])], [1, 1], false],
  ['fewer than 3', Array(2).fill(['00000', '11111']), [1, 1], false],
  ['as often for less', Array(3).fill(['110', '110']), [1, 0.5], true],
  ['less than a tenth', Array(3).fill(['110', '110']), [1, 0.99], false],
  ['too seldom', [['111', '110'], ...Array(2).fill(['110', '110'])], [1, 0.5], false],
  ['too seldom', Array(3).fill(['000', '000']), [1, 0.5], false],
])('a candidate: %s', (why, cases, costs, real) => {
  expect(assessGain(evaluated(cases, costs))).toEqual({ real, why: expect.stringContaining(why) });
});

test('a round that only one side finished counts for neither', () => {
  expect(evaluated([['11', '1']])).toMatchObject({ baseline: { trials: 1 }, candidate: { trials: 1 } });
});

test('between equals a gain is seldom seen', () => {
  const side = fc.array(fc.constantFrom('0', '1'), { minLength: 3, maxLength: 3 }).map((each) => each.join(''));
  const draws = fc.sample(fc.noBias(fc.array(fc.tuple(side, side), { minLength: 4, maxLength: 4 })), {
    seed: 8,
    numRuns: 60,
  });
  expect(draws.filter((cases) => assessGain(evaluated(cases, [null, null])).real).length).toBeLessThanOrEqual(3);
});

test('the proposer sees no attempt at a held-out job, and still has failures to learn from', () => {
  const runs = fc.array(fc.record({ task: fc.nat(12).map(String), troubles: fc.constantFrom([], [{}]) }), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(runs, fc.integer({ min: 3, max: 9 }), (given, most) => {
      const traces = given.map((trace, at) => ({ ...trace, id: String(at) }));
      const { cases, seen } = splitRuns(traces, traces, most, 'seed');
      const held = cases.map((id) => traces[id].task);
      expect(new Set(held).size).toBe(cases.length);
      expect(cases.length).toBeLessThanOrEqual(most);
      expect(seen.filter(({ task }) => held.includes(task))).toEqual([]);
      expect(seen.some(({ troubles }) => troubles.length)).toBe(traces.some(({ troubles }) => troubles.length));
    }),
    SEEDED,
  );
});

const PATIENCE = { path: ['budget', 'patience'], value: 2 };
const LADDER = { path: ['agent'], value: ['a', 'b'] };

test.each([
  ['c.yaml', '', PATIENCE, 'budget: { patience: 2 }\n'],
  ['c.yaml', '# only this', LADDER, '# only this\nagent: ["a", "b"]\n'],
  [
    'c.yaml',
    'checks: ! grep x # why\nbudget: {turns: 3}',
    PATIENCE,
    'checks: ! grep x # why\nbudget: { patience: 2,turns: 3}',
  ],
  [
    'c.yaml',
    'budget:\n    turns: 3 # few\ndeny: *.md\n',
    PATIENCE,
    'budget:\n    turns: 3 # few\n    patience: 2\ndeny: *.md\n',
  ],
  ['c.yaml', 'budget:\n  patience: 9 # long\n', PATIENCE, 'budget:\n  patience: 2 # long\n'],
  ['c.yaml', 'agent:\n  - x\n  - y\nplan: true\n', LADDER, 'agent: ["a", "b"]\nplan: true\n'],
  ['c.yaml', 'budget:\nplan: true\n', PATIENCE, 'budget: { patience: 2 }\nplan: true\n'],
  ['c.yaml', '{"agent":"x"}', LADDER, '{"agent": ["a", "b"]}'],
  [
    'l.md',
    '---\nlevel: auto\n---\nagent: x\n---\n',
    LADDER,
    '---\nlevel: auto\nagent: ["a", "b"]\n---\nagent: x\n---\n',
  ],
  ['l.md', 'Only text\n', LADDER, '---\nagent: ["a", "b"]\n---\nOnly text\n'],
])('a setting is written into %s %j, and nothing else changes', (file, before, setting, after) => {
  expect(withSettings(before, file, [setting])).toBe(after);
});

test('a new ladder keeps the verifier that the old one implied', async () => {
  const checkout = tempFolder();
  fs.mkdirSync(path.join(checkout, '.pawl'));
  fs.writeFileSync(path.join(checkout, '.pawl/config.yaml'), 'agent: acp:strong\r\n');
  const tuning = { file: '.pawl/config.yaml', present: { agent: ['acp:strong'] } };
  const { patch } = await prepareOffer(
    checkout,
    tuning,
    { kind: 'ladder', agents: ['cmd:weak'] },
    { PATH: '/usr/bin:/bin' },
  );
  expect(patch).toContain('-agent: acp:strong\r\n+agent: ["cmd:weak"]\r\n+verifier: ["acp:strong"]\r\n');
});

test('lessons are read as people write lists, and any text survives being one', () => {
  const file =
    '# T\nProse.\n\n1. One that\n   goes on. [when: a, b] [Loop: x y]\n<!-- - no -->\n```\n- no\n```\n- [x] Two [see] (runs: k3f9)\n-\n';
  expect(parseLessons(file)).toEqual([
    { text: 'One that goes on.', when: ['a, b'], loops: ['x', 'y'], runs: [] },
    { text: 'Two [see]', when: [], loops: [], runs: ['k3f9'] },
  ]);
  const parts = fc.array(fc.constantFrom('a', ' ', '\n- ', '[when: x]', '(runs: y)', '<!--', '```', '[', ']'));
  fc.assert(
    fc.property(parts, (given) => {
      const lesson = { text: lessonText(`A ${given.join('')}`), when: [], loops: [], runs: ['k3f9'] };
      expect(parseLessons(formatLesson(lesson))).toEqual([lesson]);
    }),
    SEEDED,
  );
});

test('a prompt carries the lessons that fit it first, within the limit', () => {
  const general = Array.from({ length: 50 }, (_, at) => ({ text: `${at} ${'x'.repeat(200)}`, when: [] }));
  const carried = lessonsThatApply(
    [{ text: 'Mine', when: ['SRC/*.sql'] }, { text: 'Not', when: ['y'] }, ...general],
    ['src/a.sql'],
  );
  expect(carried.map((text) => text.split(' ')[0]).slice(0, 3)).toEqual(['Mine', '49', '48']);
  expect(carried.join('\n- ').length).toBeLessThanOrEqual(2000);
});

test.each([
  ['0 3 * * 1', 1 / 7, 1],
  ['0 9-17 * * 1-5', 45 / 7, 9],
  ['*/5 * * * *', 288, 288],
])('the schedule %s has its slots a day', (cron, mean, most) => {
  expect(slotsPerDay({ cron, timezone: 'UTC' }, Date.UTC(2027, 0, 2))).toEqual({ mean: expect.closeTo(mean, 1), most });
});
