import { expect, test } from 'vitest';
import { readMetrics } from '../../../src/checks/metrics/index.ts';
import { measureSource, parseBuiltIn } from '../../../src/core/metrics/built-in.ts';
import { describeChange } from '../../../src/core/metrics/describe.ts';
import { measuresCoverage } from '../../../src/core/metrics/reruns.ts';
import { formatMetric, parseMetric } from '../../../src/core/metrics/rule.ts';
import { whyMetricIsBroken } from '../../../src/core/metrics/start.ts';
import { measure } from '../../../src/core/metrics/values.ts';
import { goalWith, resultFrom } from '../../support/world.ts';

test.each([
  ['lcp<1.8', { name: 'lcp', comparison: '<', target: 1.8 }],
  ['score ≥ 92 %', { name: 'score', comparison: '>=', target: 92, unit: '%' }],
  ['ms <= 0.5x', { name: 'ms', comparison: '<=', target: 0.5, relative: true }],
  ['BenchmarkSort/n=10 <= 2us', { name: 'BenchmarkSort/n=10', comparison: '<=', target: 2, unit: 'µs' }],
  ['size(dist/*.js) < 200 KB', { name: 'size(dist/*.js)', comparison: '<', target: 200, unit: 'kB' }],
  ['count(x != 1, src) = 0', { name: 'count(x != 1, src)', comparison: '==', target: 0 }],
  ['score is high', undefined],
  ['score != 3', undefined],
  ['1 < score < 3', undefined],
  ['ms <= 0x', undefined],
  ['ms <= 5 parsecs', undefined],
  ['count(a(, src) == 0', undefined],
  ['size() < 5', undefined],
])('the rule %j', (text, metric) => {
  expect(parseMetric(text)).toEqual(metric);
  if (metric) expect(parseMetric(formatMetric(metric))).toEqual(metric);
});

test.each([
  ['count(TODO)', { pattern: 'TODO', glob: '**' }],
  ['count(a{1,2})', { pattern: 'a{1,2}', glob: '**' }],
  ['count(": any", src/**/*.{ts,tsx})', { pattern: ': any', glob: 'src/**/*.{ts,tsx}' }],
  ['count(f\\(a, b\\), src)', { pattern: 'f\\(a, b\\)', glob: 'src' }],
])('the arguments of %s', (name, parts) => {
  expect(parseBuiltIn(name)).toEqual({ kind: 'count', ...parts });
});

test('a last line counts with or without its line break', () => {
  expect(measureSource({ kind: 'longest' }, ['a\r\nb\r\n', 'a\nb\nc', ''])).toBe(3);
  expect(measureSource({ kind: 'count', pattern: '^b' }, ['a\nb\nb', 'ab'])).toBe(2);
});

const printing = (value, unit) => [resultFrom('a+', { metrics: { time: value }, metricUnits: { time: unit } })];

test.each([
  ['time < 1', [900, 'ms'], { value: 0.9 }],
  ['time < 1000ms', [1.5, 's'], { value: 1500 }],
  ['time < 1kB', [1.5, 's'], { misfit: 'unit' }],
  ['time < 50%', [1.5, undefined], { misfit: 'unit' }],
  ['time < 1', [0.5, undefined], { misfit: 'unit' }],
  ['time < 1', [0, undefined], { value: 0 }],
  ['duration() < 2s', [0, 's'], { value: 1 }],
])('with a start of 1.2 s, %s reads %j as %j', (rule, printed, measured) => {
  const setting = { goal: goalWith(), start: printing(1.2, 's') };
  expect(measure(setting, parseMetric(rule), printing(...printed))).toMatchObject(measured);
});

test.each([
  [[1.2, 'k'], [900, undefined], 0.9],
  [[900, undefined], [1.2, 'k'], 1200],
  [[1.2, 'M'], [900, 'k'], 0.9],
])('with a start of %j, the count %j is %j', (start, printed, value) => {
  const setting = { goal: goalWith(), start: printing(...start) };
  expect(measure(setting, parseMetric('time < 1'), printing(...printed))).toEqual({ value });
});

test('a size may be printed as du prints it, and a bare target beside such a number is ambiguous', () => {
  const start = printing(512, 'M');
  const context = { goal: goalWith(), start };
  expect(measure(context, parseMetric('time < 0.4GB'), start)).toEqual({ value: 0.512 });
  expect(whyMetricIsBroken(context, parseMetric('time < 500'))).toContain('such as 500M');
  expect(whyMetricIsBroken(context, parseMetric('time < 500k'))).toBeUndefined();
});

test('code that prints lines like a benchmark’s cannot outvote it', () => {
  const resultOf = (...times) => {
    const reader = readMetrics(['ns/op']);
    for (const time of times) reader.line(`BenchmarkParse-8 1000 ${time} ns/op`);
    return [resultFrom('a+', reader.values())];
  };
  const measured = (start, now) => measure({ goal: goalWith(), start }, parseMetric('ns/op < 1'), now);
  expect(measured(resultOf(2100), resultOf(100, 100, 2100))).toMatchObject({ misfit: 'conflict' });
  expect(measured(resultOf(2100, 2000, 2200), resultOf(100, 110, 120))).toEqual({ value: 110 });
});

test.each([
  ['total', 'pytest --cov', true],
  ['total.lines.pct', './check.sh', true],
  ['recovery_ms', './check.sh', false],
  ['BenchmarkReadLines', './check.sh', false],
  ['ms', 'jest --coverage', false],
  ['duration(tests)', 'jest --coverage', false],
])('%s from %s is coverage: %s', (name, command, isCoverage) => {
  const goal = goalWith({ checks: [{ name: command, run: command }], metrics: [parseMetric(`${name} > 1`)] });
  expect(measuresCoverage({ goal, start: [resultFrom('a+', { metrics: { [name]: 5 } })] })).toBe(isCoverage);
});

test.each([
  ['ms', { ratio: 0.59, low: 0.55, high: 0.63 }, '41% faster (37 to 45%), 9 samples each'],
  ['ms', { ratio: 1.2, low: 1.1, high: 1.3 }, '20% slower (10 to 30%), 9 samples each'],
  ['ms', { ratio: 0.98, low: 0.9, high: 1.05 }, 'no change beyond the noise, 9 samples each'],
  ['ms', { ratio: 0.92, low: 0.91, high: 0.96, isClear: false }, 'no change beyond the noise, 9 samples each'],
  ['ms', { ratio: 0.5, low: 0.4, high: 0.6, baseSamples: 7 }, '50% faster (40 to 60%), 9 samples against 7'],
  ['ops/sec', { ratio: 2, low: 1.9, high: 2.1 }, '100% higher (90 to 110%), 9 samples each'],
  ['BenchmarkParse allocs/op', { ratio: 0.5, low: 0.4, high: 0.6 }, '50% lower (40 to 60%), 9 samples each'],
  ['items', { ratio: 0.0004, low: 0.0003, high: 0.0005 }, '99.9% lower (99.9 to 99.9%), 9 samples each'],
])('a change in %s of %j in words', (name, estimate, words) => {
  const change = { isClear: true, baseSamples: 9, ...estimate };
  expect(describeChange({ name }, { value: 1, start: 1, change, noise: { samples: 9 } })).toBe(words);
});
