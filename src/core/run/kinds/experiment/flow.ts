// Decides an experiment's steps, from the first one to its report.

import type { Decision, RunEvent } from '../../../journal/events.ts';
import type {
  ConfigChange,
  Evaluation,
  Experiment,
  ExperimentState,
  ProposedChange,
  Variant,
} from '../../../journal/experiment.ts';
import { callsOfAttempt, endingOf } from '../../../journal/selectors.ts';
import type { RunState } from '../../../journal/state.ts';
import { endWith } from '../../../journal/steps.ts';
import { withChange } from './change.ts';
import { evaluate } from './evaluate.ts';
import { trialsLeft } from './replay.ts';
import { formatExperimentReport, isOffered, summarizeExperiment } from './summary.ts';

/** How many answers a proposer may give. For the second, it is told what was wrong with the first. */
const TRIES = 2;

export function candidateOf({ candidate, baseline }: Experiment, { proposed }: ExperimentState): Variant | undefined {
  return candidate ?? (proposed && withChange(baseline, proposed.change));
}

export function nextExperimentStep(state: RunState, experiment: Experiment): Decision {
  const { id, experiment: findings } = state;
  const { report } = state.delivery;
  const { trials, evaluation, refusals, declined } = findings;
  const record = (event: RunEvent): Decision => ({ kind: 'record', event });
  const fail = (reason: string): Decision => endWith({ outcome: 'agent-failed', reason });
  if (report) return endWith({ outcome: 'reported', reason: summarizeExperiment(findings) });
  const candidate = candidateOf(experiment, findings);
  if (!candidate && declined === undefined && refusals.length < TRIES) {
    const calls = callsOfAttempt(state).filter(({ end }) => end?.kind === 'done' || end?.kind === 'cut');
    return calls.length < TRIES ? { kind: 'tune' } : fail(`The proposer gave no usable answer in ${TRIES} calls.`);
  }
  if (candidate) {
    const halted = trials.find(({ result }) => result === 'halted');
    if (trials.length !== (evaluation?.of ?? 0))
      return record({ type: 'evaluated', evaluation: evaluate(experiment, candidate.label, trials) });
    if (halted) return fail(halted.reason);
    if (trialsLeft(experiment, trials).length > 0) return { kind: 'trials' };
  }
  const quiet = (experiment.tuning && !isOffered(findings)) || undefined;
  return record({
    type: 'reported',
    report: { text: formatExperimentReport(id, findings), memory: summarizeExperiment(findings), quiet },
  });
}

/** The change that a tuning offers to a person. If the trials were cut short, nothing is offered. */
export function findOfferedChange(state: RunState): ProposedChange | undefined {
  const { experiment: findings } = state;
  return endingOf(state)?.outcome === 'reported' && isOffered(findings) ? findings.proposed : undefined;
}

/** An experiment as `--json` prints it. */
export interface ExperimentResult {
  kind: 'eval' | 'tune';
  cases: string[];
  trials: { done: number; left: number };
  evaluation?: Evaluation;
  /** For a tuning: the file whose keys it may change. `patch` is set if the change is `offered`. */
  file?: string;
  change?: ConfigChange & { why: string };
  offered?: boolean;
  patch?: string;
}

export function experimentResult(state: RunState, experiment: Experiment): ExperimentResult {
  const { trials, evaluation, proposed } = state.experiment;
  const offer = findOfferedChange(state);
  const left = state.delivery.report ? 0 : trialsLeft(experiment, trials).length;
  return {
    kind: experiment.tuning ? 'tune' : 'eval',
    cases: experiment.cases,
    evaluation,
    trials: { done: trials.length, left },
    ...(proposed && { change: { ...proposed.change, why: proposed.why } }),
    ...(experiment.tuning && { file: experiment.tuning.file, offered: offer !== undefined, patch: offer?.patch }),
  };
}
