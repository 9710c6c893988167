import { describe, expect, test } from 'vitest';
import { describeFailureCount, formatHeadlines } from '../../../src/core/learning/insights/format.ts';
import { InsightsBuilder } from '../../../src/core/learning/insights/insights.ts';
import { parseTime, periodsBetween } from '../../../src/core/learning/insights/periods.ts';
import { summarizeRun } from '../../../src/core/learning/insights/run-summary.ts';
import { formatReview } from '../../../src/core/learning/insights/weekly-review.ts';
import { forecastLoop, sumForecasts } from '../../../src/core/loops/history/forecast.ts';
import { BUDGET, world } from '../../support/world.ts';

function surveyed(runs, span = {}) {
  const survey = new InsightsBuilder({ until: 0, period: 'day', ...span });
  for (const { entries } of runs) survey.add(summarizeRun([entries]));
  return survey.insights(0);
}

describe('insights', () => {
  test('a sum with parts of unknown cost says so', () => {
    const stalled = (spend) => world('a-', Array(9).fill({ spend }));
    const known = stalled([{ tokens: 1, costUsd: 1 }]);
    const shown = (insights) => [
      ...formatHeadlines(insights).flatMap(({ label, value }) => (/^Spend|stalls/.test(label) ? value : [])),
      describeFailureCount(insights.failureModes[0]).cost,
    ];
    expect(shown(surveyed([known]))).toEqual(['$2.00', '$2.00', 'cost $2.00']);
    expect(shown(surveyed([stalled([])]))).toEqual(['unknown', 'unknown', 'cost unknown']);
    const mixed = surveyed([known, stalled([])], { loop: 'fix' });
    expect(shown(mixed)).toEqual(['$2.00+', '$2.00+', 'cost $2.00+']);
    expect(formatReview(mixed)).toMatch(/^# Review of the runs of the loop fix .*A \+ marks/s);
  });

  test('an agent’s errors are grouped by their cause, and not by their ids and counts', () => {
    const failing = (message) => world('a-', Array(9).fill({ end: { kind: 'other', message } }));
    const said = ['Error 401 req_011abcdefgh after 2 tries', 'Error 401 req_022ijklmnop after 3 tries', 'Error 500'];
    expect(surveyed(said.map(failing)).failureModes).toMatchObject([
      { kind: 'agent', runs: 2, signature: expect.stringContaining('401') },
      { kind: 'agent', runs: 1, signature: expect.stringContaining('500') },
    ]);
  });

  test('rate limits are one mode, whenever they lift', () => {
    const limited = (retryAfterMs) =>
      world('a-', [{ end: { kind: 'rate-limit', message: 'Later.', retryAfterMs } }], { onLimit: 'stop' });
    expect(surveyed([9e4, 9e7].map(limited)).failureModes).toMatchObject([
      { signature: 'The agent hit a rate limit', runs: 2 },
    ]);
  });

  test.each([
    ['"a" fails', 'expected 1, got 2', 'expected 1, got 2'],
    ['A person rejected it: No.', 'No.', undefined],
    ['Error 401', 'Error 401 req_011abcdefgh', undefined],
  ])('below %s, %s is shown only if it says more', (signature, detail, said) => {
    expect(describeFailureCount({ signature, details: [detail], costUsd: null }).said).toBe(said);
  });

  test('a bare date stands for its whole day', () => {
    const [start, end] = ['start', 'end'].map((edge) => parseTime('2027-01-31', 0, edge));
    expect([start, end + 1]).toEqual([new Date(2027, 0, 31).getTime(), new Date(2027, 1, 1).getTime()]);
  });

  test.each([
    ['day', '2027-02-27 2027-02-28 2027-03-01'],
    ['week', '2026-12-21 2026-12-28 2027-01-04'],
    ['month', '2026-12 2027-01 2027-02'],
    ['day', '2027-01-01'],
  ])('a chart leaves out no %s', (period, list) => {
    const names = list.split(' ');
    expect(periodsBetween(names[0], names.at(-1), period)).toEqual(names);
  });
});

describe('cost', () => {
  const HOURLY = { cron: '0 * * * *', timezone: 'UTC' };
  const forecast = (daily, evidence = {}) =>
    forecastLoop(
      { name: 'a', on: { schedule: HOURLY }, level: 'report', daily },
      { budget: BUDGET, shared: {}, days: [], span: 1, unreported: [], ...evidence },
      Date.UTC(2027, 0, 2),
    );
  const day = (runs, tokens, costUsd) => ({ days: [{ day: '2027-01-01', runs, tokens, costUsd }] });

  test.each([
    [{}, { runs: 24, tokens: 12e6, costUsd: 240 }],
    [{ tokens: 1e6 }, { runs: 24, tokens: 1e6, costUsd: 20 }],
    [{ costUsd: 2 }, { runs: 24, tokens: 1e5, costUsd: 2 }],
    [{ runs: 2 }, { runs: 2, tokens: 1e6, costUsd: 20 }],
  ])('a likely day ends at the first cap of %j', (daily, likely) => expect(forecast(daily).likely).toEqual(likely));

  test('no cap holds what agents do not report, and runs that needed no agent are free', () => {
    const caps = { tokens: 1e6, costUsd: 2 };
    const mute = forecast(caps, { ...day(1, 0, 0), unreported: ['tokens', 'costUsd'] });
    expect(sumForecasts([mute], 'worst', caps)).toEqual({ runs: 24, tokens: null, costUsd: null });
    const unpriced = forecast(caps, { ...day(1, 9, 0), unreported: ['costUsd'] });
    expect(unpriced.worst).toEqual({ runs: 24, tokens: 1e6, costUsd: null });
    expect(forecast(caps, day(1, 0, 0))).toMatchObject({ likely: { costUsd: 0 }, worst: caps, peak: undefined });
  });

  test('fires by hand can pass the schedule', () => expect(forecast({}, day(30, 9, 1)).worst.runs).toBe(30));
});
