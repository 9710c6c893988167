import type { Role } from './agent.ts';
import { factsOf, headOf, lastTurnCall, type RunState } from './state.ts';

/** The repairer takes over once the builder has had its say and left something that is plainly broken. */
export function nextRole(state: RunState): 'build' | 'repair' {
  const last = lastTurnCall(state);
  if (!last || (last.role === 'build' && (last.end?.kind !== 'done' || last.blocked))) return 'build';
  const head = headOf(state);
  if (head.judgement?.unfinished) return 'build';
  if (head.judgement?.setback === 'rejected') return factsOf(state, head).verdict?.missing ? 'build' : 'repair';
  return head.judgement?.green && !head.judgement.setback ? 'build' : 'repair';
}

export function agentFor({ goal }: RunState, role: Role): string {
  return {
    build: goal.agent,
    repair: goal.repair,
    verify: goal.verifier ?? goal.agent,
    report: goal.agent,
    plan: goal.agent,
    judge: goal.agent,
  }[role];
}
