// What the builder and the verifier are told about a goal's metrics.

import type { Metric } from '../../core/goal/goal.ts';
import type { Checkpoint } from '../../core/journal/checkpoint.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { parseBuiltIn } from '../../core/metrics/built-in.ts';
import { readingsOf } from '../../core/metrics/checkpoints.ts';
import { describeReading } from '../../core/metrics/describe.ts';
import { formatTarget } from '../../core/metrics/rule.ts';

export function describeMetricRule(metric: Metric): string {
  const subject = `\`${metric.name}\`, ${describeSource(metric)},`;
  if (metric.openEnded) return `${subject} must be as ${metric.comparison === '<' ? 'low' : 'high'} as you can make it`;
  return `${subject} must be ${formatTarget(metric)}${metric.relative ? ' its value at the start' : ''}`;
}

function describeSource({ name }: Metric): string {
  switch (parseBuiltIn(name)?.kind) {
    case 'duration':
      return 'the time that the checks take';
    case 'size':
      return 'the bytes of those files after the checks';
    case 'longest':
      return 'the lines of the longest such file';
    case 'count':
      return 'the matches of that regular expression in those files';
    case undefined:
      return 'from the checks’ output';
  }
}

/** Such as "ms measured 590, 41% faster (37 to 45%), 9 samples each." Changes are against the start. */
export function describeMeasurements(state: RunState, checkpoint: Checkpoint): string {
  return readingsOf(state, checkpoint)
    .filter(({ reading }) => reading.value !== undefined)
    .map(({ metric, reading }) => `${metric.name} measured ${describeReading(metric, reading)}.`)
    .join(' ');
}

export function metricsAdvice(state: RunState): string[] {
  const readings = readingsOf(state, headOf(state));
  if (!readings.some(({ reading }) => reading.noise)) return [];
  return [
    'The measurements are noisy. pawl samples your work and the earlier code in turns, with the benchmark as it was at the start, and counts only a gain that is beyond the noise. Percentages below compare with the start.',
  ];
}
