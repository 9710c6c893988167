// A run that compares two configurations by replaying past runs: an eval or a tuning.

import type { Experiment } from '../../../journal/experiment.ts';
import type { RunState } from '../../../journal/state.ts';
import type { RunKind } from '../kind.ts';
import { experimentResult, nextExperimentStep } from './flow.ts';

export const EXPERIMENT_KIND: RunKind = {
  next: (state) => nextExperimentStep(state, experimentIn(state)),
  result: (state) => ({ experiment: experimentResult(state, experimentIn(state)) }),
  detail: (state) => ({ trials: state.experiment.trials }),
};

export function experimentIn(state: RunState): Experiment {
  const experiment = state.spec.assignment?.experiment;
  if (!experiment) throw new Error(`Run ${state.id} is not an experiment.`);
  return experiment;
}
