import type { CheckResult } from '../checks/result.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import { bestOf, resultsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { awaitingApproval } from './result.ts';

export interface Screenshot {
  /** The name of the check that took the screenshot. */
  check: string;
  /** The name that the browser check's steps gave the screenshot, or `end`. */
  name: string;
  when: 'before' | 'after';
  /** The commit that the screenshot shows. */
  commit: string;
  /** The full path of a PNG file among a run's logs. `pawl gc` may have removed the file. */
  file: string;
}

/** The checks' screenshots at the start and at a checkpoint. Screenshots of holdouts are never in the journal. */
export function listScreenshots(state: RunState, checkpoint = shownCheckpoint(state)): Screenshot[] {
  const { goal, origin } = state.spec;
  const { baseline } = state.work;
  const collect = (when: Screenshot['when'], commit: string, results: CheckResult[] = []): Screenshot[] =>
    results.flatMap(({ check, screenshots = [] }) =>
      screenshots.map(({ name, file }) => ({ check: goal.checks[check]?.name ?? '', name, when, commit, file })),
    );
  const before = collect('before', origin.base, baseline);
  if (!checkpoint || checkpoint.tree === origin.tree) return before;
  return [...before, ...collect('after', checkpoint.commit, resultsOf(state, checkpoint))];
}

/** The checkpoint that the run delivers or, if the run delivers nothing, its last checked attempt. */
function shownCheckpoint(state: RunState): Checkpoint | undefined {
  return [...state.work.checkpoints, bestOf(state), awaitingApproval(state)].findLast(
    (checkpoint) => checkpoint && checkpoint.tree !== state.spec.origin.tree && resultsOf(state, checkpoint),
  );
}
