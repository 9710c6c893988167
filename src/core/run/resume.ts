// What changes when a person sends a run on.

import { passes } from '../checks/result.ts';
import type { Budget } from '../goal/goal.ts';
import type { Action } from '../journal/action.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import { type Facts, factsOf, headOf, type RunState } from '../journal/state.ts';
import { withoutHalted } from './kinds/experiment/flow.ts';
import { reopenTeam } from './subruns/fold.ts';

export function reopen(state: RunState, budget: Partial<Budget>, note: string | undefined): Partial<RunState> {
  const common = {
    goal: { ...state.goal, budget: { ...state.goal.budget, ...budget } },
    notes: note ? [...state.notes, note] : state.notes,
    noteOwed: state.noteOwed || Boolean(note),
    ending: undefined,
    stopReason: undefined,
    setupFailure: undefined,
    capped: undefined,
    queued: undefined,
    childrenWait: undefined,
    opinion: undefined,
    objection: undefined,
    findings: withoutHalted(state.findings),
    crashes: state.fleet ? 0 : state.crashes + Number(!state.ending),
    ...(note && { report: undefined }),
    ...(state.ending && reopenTeam(state, Boolean(note))),
  };
  // A crash or a stop taught nobody anything: the run goes on exactly where it was.
  if (!state.ending || state.ending.outcome === 'stopped') return common;
  if (state.ending.outcome === 'check-broken' && state.calls.length === 0) {
    return { ...common, baseline: undefined, facts: {}, checkpoints: [unjudged(headOf(state))] };
  }
  const { setback, refusal } = headOf(state).judgement ?? {};
  const roomier = budget.files !== undefined || budget.lines !== undefined;
  const lookAgain = (setback === 'no-verdict' && !note) || (refusal?.kind === 'size' && roomier);
  return {
    ...common,
    limit: undefined,
    fresh: { checkpoint: state.checkpoints.length, call: state.calls.length },
    facts: Object.fromEntries(Object.entries(state.facts).map(([tree, facts]) => [tree, aged(facts)])),
    ...(lookAgain && { checkpoints: state.checkpoints.with(-1, unjudged(headOf(state))) }),
  };
}

/** Puts the approved checkpoint back on top, with the doubts that the person was shown waived for its tree alone. */
export function reopenApproved(state: RunState, commit: string): Partial<RunState> {
  const approval = state.ending?.approval;
  const checkpoint = state.checkpoints.findLast((candidate) => candidate.commit === commit);
  if (!checkpoint || approval?.commit !== commit) return {};
  if (approval.doubts.some(({ kind }) => kind === 'plan')) return { ending: undefined, planApproved: true };
  const facts = factsOf(state, checkpoint);
  const waived = [...(facts.waived ?? []), ...approval.doubts.map(({ kind }) => kind)];
  const retried = (action: Action): Action =>
    action.status === 'failed' || action.status === 'unknown' ? { ...action, status: 'pending' } : action;
  return {
    ending: undefined,
    noteOwed: false,
    opinion: 'accepted',
    agenda: state.agenda && { ...state.agenda, approved: true, actions: state.agenda.actions.map(retried) },
    fresh: { checkpoint: state.checkpoints.length, call: state.calls.length },
    facts: { ...state.facts, [checkpoint.tree]: { ...facts, waived, stale: false } },
    checkpoints: [...state.checkpoints, { ...unjudged(checkpoint), cause: 'approval', touched: [] }],
  };
}

function unjudged(checkpoint: Checkpoint): Checkpoint {
  return { ...checkpoint, judgement: undefined };
}

function aged(facts: Facts): Facts {
  return {
    ...facts,
    stale: !(facts.clean ?? facts.worktree ?? []).every(passes),
    failedHoldouts: facts.failedHoldouts?.length ? undefined : facts.failedHoldouts,
    featuresClean: Object.values(facts.featuresClean ?? {}).every(passes) ? facts.featuresClean : undefined,
    silences: 0,
  };
}
