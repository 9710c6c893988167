import type { CheckResult } from '../checks/result.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import { bestOf, resultsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { awaitingApproval } from './result.ts';

export interface Screenshot {
  /** The name of the check that took it. */
  check: string;
  /** What the steps called it, or `end`. */
  name: string;
  when: 'before' | 'after';
  /** The commit that it shows. */
  commit: string;
  /** A PNG among a run's logs, by its full path. `pawl gc` may have removed it. */
  file: string;
}

/** The checks' screenshots at the start and at a checkpoint. A holdout's are never in the journal. */
export function screenshotsOf(state: RunState, checkpoint = shownCheckpoint(state)): Screenshot[] {
  const { goal, origin } = state.spec;
  const { baseline } = state.work;
  const from = (when: Screenshot['when'], commit: string, results: CheckResult[] = []): Screenshot[] =>
    results.flatMap(({ check, screenshots = [] }) =>
      screenshots.map(({ name, file }) => ({ check: goal.checks[check]?.name ?? '', name, when, commit, file })),
    );
  return [
    ...from('before', origin.base, baseline),
    ...(checkpoint && checkpoint.tree !== origin.tree
      ? from('after', checkpoint.commit, resultsOf(state, checkpoint))
      : []),
  ];
}

/** The work that the run hands over or, where it has none, its last attempt. */
function shownCheckpoint(state: RunState): Checkpoint | undefined {
  return [...state.work.checkpoints, bestOf(state), awaitingApproval(state)].findLast(
    (checkpoint) => checkpoint && checkpoint.tree !== state.spec.origin.tree && resultsOf(state, checkpoint),
  );
}
