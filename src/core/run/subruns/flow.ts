// What a run with a plan or a fan-out does before it takes any turn of its own.

import type { ChildResult } from '../../journal/child.ts';
import type { Ending, Outcome } from '../../journal/ending.ts';
import type { Decision } from '../../journal/events.ts';
import { callsOfAttempt, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { endWith } from '../../journal/steps.ts';
import { limitEnding } from '../../limits/agent-errors.ts';
import { overBudget } from '../../limits/budget.ts';
import { hasNextRung } from '../../limits/roles.ts';
import { count } from '../../shared/units.ts';
import { choiceByRule, describeChoice, finishedCandidates, passingCandidates } from './pick-winner.ts';
import { featureKey, featuresWith, unadoptedFeature } from './plan.ts';

/** The run gives up after this many calls of the planner that finish without a plan. */
const PLANNER_TRIES = 2;

/** Undefined once the run has adopted its children's work. */
export function nextSubrunStep(state: RunState): Decision | undefined {
  if (state.spec.goal.plan) return followPlan(state);
  return (state.spec.goal.fanout ?? 1) > 1 ? fanOut(state) : undefined;
}

/** The step that adopts the passed features' work, which must be on the branch however the run ends. */
export function adoptFeaturesStep(state: RunState): Step | undefined {
  const child = unadoptedFeature(state);
  return (
    child?.result && {
      kind: 'adopt',
      child: child.id,
      snapshot: { commit: child.result.commit, tree: child.result.tree },
    }
  );
}

function followPlan(state: RunState): Decision | undefined {
  const { plan, planError } = state.subruns;
  const { goal } = state.spec;
  if (!plan) {
    const tries = callsOfAttempt(state).filter(
      ({ role, end }) => role === 'plan' && (end?.kind === 'done' || end?.kind === 'cut'),
    );
    if (tries.length < PLANNER_TRIES) return { kind: 'plan' };
    return endWith({
      outcome: 'agent-failed',
      reason: `The planner gave no usable plan in ${PLANNER_TRIES} calls. ${planError ?? ''}`.trim(),
    });
  }
  if (goal.plan === 'review' && !state.subruns.planApproved) {
    const reason = `The plan has ${count(plan.features.length, 'feature')}, and waits for you. To read or edit it: pawl plan ${state.id}`;
    return endWith({
      outcome: 'needs-human',
      reason,
      approval: { commit: headOf(state).commit, doubts: [{ kind: 'plan', text: reason }] },
    });
  }
  const [next] = featuresWith(state, 'open');
  if (!next) return adoptFeaturesStep(state);
  const step: Step = { kind: 'feature', key: featureKey(next) };
  return next.child?.result?.unfinished ? endWith(overBudget(state, step) ?? endingLike(next.child.result)) : step;
}

function fanOut(state: RunState): Decision | undefined {
  const { choice } = state.subruns;
  const { goal } = state.spec;
  const finished = finishedCandidates(state);
  if (!choice) return finished.length < (goal.fanout ?? 0) ? { kind: 'candidates' } : choose(state);
  const winner = finished.find(({ number }) => number === choice.winner);
  if (!winner) return undefined;
  const { commit, tree } = winner.result;
  if (state.subruns.adopted === 0) return { kind: 'adopt', child: winner.id, snapshot: { commit, tree } };
  // After a resume, the run takes turns of its own on the adopted work.
  if (choice.by !== 'score' || state.subruns.retryFrom > 0 || headOf(state).cause === 'approval') return undefined;
  const own = overBudget(state, { kind: 'candidates' }) ?? endingLike(winner.result);
  return endWith({ ...own, reason: `${describeChoice(state)} ${own.reason}` });
}

function choose(state: RunState): Decision {
  const asked = callsOfAttempt(state).some(
    ({ role, end }) => role === 'judge' && end?.kind !== 'aborted' && end?.kind !== 'rate-limit',
  );
  const worthAsking =
    state.spec.goal.judge && passingCandidates(state).length > 1 && (!asked || hasNextRung(state, 'judge'));
  // If the judge cannot be called, a rule picks the winner, so that proven work is not lost.
  const available = !overBudget(state, { kind: 'judge' }) && (!limitEnding(state) || hasNextRung(state, 'judge'));
  if (worthAsking && available) return { kind: 'judge' };
  return { kind: 'record', event: { type: 'chosen', choice: choiceByRule(state) } };
}

function endingLike({ outcome, reason }: ChildResult): Ending {
  return { outcome: outcome as Outcome, reason };
}
