import type { ExperimentState } from '../../journal/experiment.ts';
import type { Reducer } from './reducer.ts';

type ExperimentEvent =
  'change-proposed' | 'change-refused' | 'change-declined' | 'trial-ended' | 'evaluated' | 'resumed';

export const EXPERIMENT_REDUCER: Reducer<ExperimentState, ExperimentEvent> = {
  'change-proposed': (_, { proposed }) => ({ proposed }),
  'change-refused': ({ refusals }, { fault }) => ({ refusals: [...refusals, fault] }),
  'change-declined': (_, { why }) => ({ declined: why }),
  'trial-ended': ({ trials }, { trial }) => ({ trials: [...trials, trial] }),
  evaluated: (_, { evaluation }) => ({ evaluation }),
  // The trials that a failed login or a rate limit halted are tried again.
  resumed: ({ trials }) => {
    const kept = trials.filter(({ result }) => result !== 'halted');
    return kept.length === trials.length ? {} : { trials: kept, evaluation: undefined };
  },
};
