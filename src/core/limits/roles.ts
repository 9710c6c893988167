// Which agent is called for each role. A role may have a ladder of agents, and uses one of them at a time.

import type { Goal } from '../goal/goal.ts';
import { isEditingRole, type Role } from '../journal/agent.ts';
import type { RunEvent } from '../journal/events.ts';
import { callsOfAttempt, factsOf, headOf, lastTurnCall } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { count } from '../shared/units.ts';
import { turnsWithoutProgress } from './stall.ts';

/** After this many turns without progress, the next agent on the ladder takes over. */
const TURNS_PER_RUNG = 2;

/** The repairer takes over once the builder has finished a turn and left something that fails. */
export function nextRole(state: RunState): 'build' | 'repair' {
  const last = lastTurnCall(state);
  if (!last || (last.role === 'build' && (last.end?.kind !== 'done' || last.blocked))) return 'build';
  const head = headOf(state);
  const { unfinished, failures = [] } = head.judgement ?? {};
  const missesOnlyMetrics = failures.length > 0 && failures.every(({ kind }) => kind === 'metric');
  if (unfinished || missesOnlyMetrics) return 'build';
  if (head.judgement?.setback === 'rejected') return factsOf(state, head).verdict?.missing ? 'build' : 'repair';
  return head.judgement?.green && !head.judgement.setback ? 'build' : 'repair';
}

/** The role whose ladder `role` uses. A repairer or a reporter that the goal does not name uses the builder's. */
function ladderRole(goal: Goal, role: Role): Role {
  const unnamed =
    role === 'repair' ? goal.repair === goal.agent && !goal.ladders?.repair : role === 'report' && !goal.reporter;
  return unnamed ? 'build' : role;
}

export function ladderOf(goal: Goal, role: Role): string[] {
  const { agent, repair, verifier, reporter, planner, judge } = goal;
  const owner = ladderRole(goal, role);
  const first = { build: agent, repair, verify: verifier, report: reporter, plan: planner, judge, tune: agent }[owner];
  return goal.ladders?.[owner] ?? [first ?? agent];
}

function rungOf(state: RunState, role: Role): number {
  return state.agents.rungs[ladderRole(state.spec.goal, role)] ?? 0;
}

export function agentFor(state: RunState, role: Role): string {
  return ladderOf(state.spec.goal, role)[rungOf(state, role)] as string;
}

export function hasNextRung(state: RunState, role: Role): boolean {
  return rungOf(state, role) + 1 < ladderOf(state.spec.goal, role).length;
}

/** The event that moves `role` to its next rung, if it has one and there is a reason to move. */
export function nextRungEvent(state: RunState, role: Role): RunEvent | undefined {
  const why = hasNextRung(state, role) ? reasonForNextRung(state, role) : undefined;
  const rung = rungOf(state, role) + 1;
  return why
    ? {
        type: 'climbed',
        role: ladderRole(state.spec.goal, role),
        rung,
        agent: ladderOf(state.spec.goal, role)[rung] as string,
        why,
      }
    : undefined;
}

function reasonForNextRung(state: RunState, role: Role): string | undefined {
  const agent = agentFor(state, role);
  const last = callsOfAttempt(state).at(-1);
  const own =
    last?.agent === agent && ladderRole(state.spec.goal, last.role) === ladderRole(state.spec.goal, role)
      ? last.end?.kind
      : undefined;
  if (state.agents.rateLimit?.until !== undefined) return 'is at a rate limit';
  if (own === 'auth') return 'cannot sign in';
  if (!isEditingRole(role)) return own && own !== 'aborted' ? 'gave no answer' : undefined;
  const idle = turnsWithoutProgress(state);
  return idle >= Math.min(TURNS_PER_RUNG, state.spec.goal.budget.patience)
    ? `made no progress in ${count(idle, 'turn')}`
    : undefined;
}
