import type { Metric } from '../goal/goal.ts';
import type { Checkpoint, MetricReading } from '../journal/checkpoint.ts';
import { resultsOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { readMetrics } from './readings.ts';

/** Each metric with its reading at a checkpoint: the one that it was ranked by, or else what is known so far. */
export function readingsOf(state: RunState, checkpoint: Checkpoint): { metric: Metric; reading: MetricReading }[] {
  const readings =
    checkpoint.judgement?.metrics ?? readMetrics(scoreContextOf(state, checkpoint), resultsOf(state, checkpoint) ?? []);
  return state.spec.goal.metrics.map((metric, at) => ({ metric, reading: readings[at] as MetricReading }));
}
