import type { Decision } from '../../journal/events.ts';
import type { Trial } from '../../journal/experiment.ts';
import type { RunState } from '../../journal/state.ts';
import type { LandingResult } from '../../landing/entries.ts';
import type { ExperimentResult } from './experiment/flow.ts';

/** The rules of one kind of run. Stops, budgets, rate limits and actions are the same for all, and are in `decide`. */
export interface RunKind {
  /** What the run wants to do next. */
  next(state: RunState): Decision;
  /** The fields that this kind adds to a run's result. */
  result?(state: RunState): KindResult;
  /** The fields that this kind adds to `pawl show --json`. */
  detail?(state: RunState): KindDetail;
}

export interface KindResult {
  /** For an eval or a tuning. */
  experiment?: ExperimentResult;
  /** For the run that `pawl land` makes. */
  landing?: LandingResult;
  /** For `pawl check`: what was checked, such as "your checkout" or "pull request #12". */
  checked?: string;
  /** For a goal that was set in a conversation: the agent's CLI. */
  conversation?: string;
}

export interface KindDetail {
  /** For an eval or a tuning. */
  trials?: Trial[];
}
