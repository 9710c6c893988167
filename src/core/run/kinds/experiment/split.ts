// Splits past runs into those that a proposer learns from, and those on which its change is tested.
import { createHash } from 'node:crypto';
import type { Tuning } from '../../../journal/experiment.ts';
import { endedWell, FailureCounter } from '../../../learning/insights/failure-counts.ts';
import type { RunSummary } from '../../../learning/insights/run-summary.ts';
import { MIN_CASES } from './change.ts';

const MAX_MODES = 10;

/**
 * Holds out up to `most` runs of `pool` as cases, one for each job. The jobs that had failures are shared between both
 * sides, so that the proposer has something to learn from and its change has something to improve. `seen` has no
 * attempt at a job that is held out.
 */
export function splitRuns(
  summaries: readonly RunSummary[],
  pool: readonly RunSummary[],
  most: number,
  seed: string,
): { cases: string[]; seen: RunSummary[] } {
  const rank = ({ task }: RunSummary): string => createHash('sha256').update(`${seed} ${task}`).digest('hex');
  const jobs = [...new Map(pool.toReversed().map((summary) => [summary.task, summary])).values()];
  jobs.sort((a, b) => rank(a).localeCompare(rank(b)));
  const withFailures = new Set(summaries.filter(({ troubles }) => troubles.length > 0).map(({ task }) => task));
  const hard = jobs.filter(({ task }) => withFailures.has(task));
  const easy = jobs.filter(({ task }) => !withFailures.has(task));
  // If some jobs outside the pool had failures, the proposer learns from those, and the whole pool may be held out.
  const forProposer =
    withFailures.size > hard.length ? 0 : Math.max(1, Math.min(Math.floor(hard.length / 2), hard.length - MIN_CASES));
  const judging = hard.slice(forProposer);
  // A few jobs that went well are held out too, to show whether a change breaks them.
  const guards = Math.min(easy.length, Math.max(Math.floor(most / 4), most - judging.length));
  const held = [...judging.slice(0, most - guards), ...easy.slice(0, guards)];
  const tasks = new Set(held.map(({ task }) => task));
  return { cases: held.map(({ id }) => id), seen: summaries.filter(({ task }) => !tasks.has(task)) };
}

export function countFailureModes(seen: readonly RunSummary[]): Tuning['modes'] {
  return [false, true].flatMap((well) => {
    const modes = new FailureCounter();
    for (const summary of seen) if (endedWell(summary) === well) modes.add(summary, summary.troubles);
    return modes
      .top(MAX_MODES)
      .map(({ signature, runs, examples, details }) => ({ signature, runs, examples, details, endedWell: well }));
  });
}
