import { areActionsFinished, beforeEnding } from '../actions/flow.ts';
import { needsDiagnosis } from '../diagnosis/need.ts';
import type { Decision } from '../journal/events.ts';
import { awaitsWork, bestOf, endingOf, headOf, mustStop, openStep, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { Step } from '../journal/steps.ts';
import { callsAgent, endWith, needsWorktree, rewindStep, roleOf } from '../journal/steps.ts';
import { giveUpRebase } from '../landing/rebase.ts';
import { agentFailure, limitEnding } from '../limits/agent-errors.ts';
import { overBudget } from '../limits/budget.ts';
import { nextRungEvent } from '../limits/roles.ts';
import { needsRollback, stalled } from '../limits/stall.ts';
import { whyMetricIsBroken } from '../metrics/start.ts';
import { workInSubmodules } from '../proof/escalation.ts';
import { nextProofStep } from '../proof/proof.ts';
import { withEndingNotes } from './ending-notes.ts';
import { rulesOfKind } from './kinds/index.ts';
import { endWithBestGainOr } from './search-ending.ts';
import { adoptFeaturesStep } from './subruns/flow.ts';

/** What a run does next. Undefined once it has ended, and while it waits for a conversation. */
export function decide(state: RunState): Decision | undefined {
  if (endingOf(state) || awaitsWork(state)) return undefined;
  // Only a crash leaves a step open. The events that it recorded still count, and the rules below do the rest.
  if (openStep(state)) return { kind: 'record', event: { type: 'step-ended' } };
  if (state.work.unsaved) return { kind: 'checkpoint' };
  if (state.rebase.returnsTo) return endWith(state.rebase.returnsTo);
  const next = nextFor(state);
  if (next.kind !== 'deliver') return next;
  const givenUp = giveUpRebase(state, next.ending);
  if (givenUp) return givenUp;
  // A landing delivers the work that it has had rebased, so the run performs no action for it.
  const assignment = state.rebase.current?.by === 'landing' ? undefined : state.spec.assignment;
  const last = adoptFeaturesStep(state) ?? (assignment ? beforeEnding(state, assignment, next.ending) : next);
  return last.kind === 'deliver' ? endWith(withEndingNotes(state, last.ending)) : last;
}

function nextFor(state: RunState): Decision {
  const { stop } = state.steering;
  if (stop && !areActionsFinished(state))
    return lastCheckOfEdits(state) ?? endWith({ outcome: 'stopped', reason: stop.reason, cause: stop.cause });
  const broken = brokenCheck(state);
  if (broken) return endWith({ outcome: 'check-broken', reason: broken });
  const inSubmodules = workInSubmodules(state);
  if (inSubmodules) return endWith(inSubmodules);
  const wanted = rulesOfKind(state).next(state);
  if (wanted.kind === 'record' || wanted.kind === 'deliver') return wanted;
  const role = roleOf(wanted);
  const climbed = role && !overBudget(state, wanted) && nextRungEvent(state, role);
  return climbed ? { kind: 'record', event: climbed } : permitted(state, wanted);
}

/** The next part of the proof of a person's edits, as far as it goes without an agent. */
function lastCheckOfEdits(state: RunState): Decision | undefined {
  if (mustStop(state) || brokenCheck(state)) return undefined;
  const wanted = nextProofStep(state);
  if (wanted.kind === 'record') return wanted;
  return wanted.kind === 'deliver' || callsAgent(wanted) ? undefined : permitted(state, wanted);
}

function brokenCheck(state: RunState): string | undefined {
  const { goal, origin } = state.spec;
  // The checks could run before the change that is being fixed. If they cannot now, that is the job.
  if (origin.fixes) return state.work.setupFailure;
  const result = state.work.baseline?.find(({ missingProgram, broken }) => (missingProgram ?? broken) !== undefined);
  if (!result) return state.work.setupFailure ?? brokenMetric(state);
  if (result.broken) return `The check "${goal.checks[result.check]?.name}" cannot run. ${result.broken}`;
  return `The check "${goal.checks[result.check]?.name}" needs ${result.missingProgram}, which is not installed.`;
}

function brokenMetric(state: RunState): string | undefined {
  // A check that is red because of pawl prints no metric either, and the diagnosis says why.
  if (!state.work.baseline || state.agents.calls.length > 0 || needsDiagnosis(state)) return undefined;
  const context = scoreContextOf(state, headOf(state));
  return state.spec.goal.metrics.map((metric) => whyMetricIsBroken(context, metric)).find(Boolean);
}

/** Returns the step, or a step that must come before it, or the ending if a limit forbids it. */
function permitted(state: RunState, step: Step): Step {
  const ending = callsAgent(step)
    ? (agentFailure(state) ?? overBudget(state, step) ?? stalled(state, step) ?? limitEnding(state))
    : overBudget(state, step);
  if (ending) return endWithBestGainOr(state, ending);
  if (callsAgent(step) && state.agents.rateLimit?.until !== undefined)
    return { kind: 'wait', until: state.agents.rateLimit.until };

  if (needsWorktree(step) && (!state.work.lease || state.work.lease.stale))
    return permitted(state, { kind: 'prepare' });
  return step.kind === 'turn' && needsRollback(state) ? rewindStep('rollback', bestOf(state)) : step;
}
