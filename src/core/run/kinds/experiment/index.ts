// A run that compares two configurations by replaying past runs: an eval or a tuning.

import type { Experiment } from '../../../journal/experiment.ts';
import type { RunState } from '../../../journal/state.ts';
import type { RunKind } from '../kind.ts';
import { experimentOf, towardFindings } from './flow.ts';

export const EXPERIMENT_KIND: RunKind = {
  next: (state) => towardFindings(state, experimentIn(state)),
  result: (state) => ({ experiment: experimentOf(state, experimentIn(state)) }),
  detail: (state) => ({ trials: state.experiment.trials }),
};

export function experimentIn(state: RunState): Experiment {
  const experiment = state.spec.assignment?.experiment;
  if (!experiment) throw new Error(`Run ${state.id} is not an experiment.`);
  return experiment;
}
