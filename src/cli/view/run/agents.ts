// The rows of a run's header that name its agents.

import type { RunState } from '../../../core/journal/state.ts';
import { oneLine } from '../../../core/shared/text.ts';

/** A label, and the lines to its right. Empty lines are left out. */
export type HeaderRow = [label: string, ...lines: string[]];

export function goalAgentRows(state: RunState): HeaderRow[] {
  return [...workingAgentRows(state), ['verifier', ...describeVerifier(state)]];
}

/** For a run that calls no builder. */
export function verifierRows(state: RunState): HeaderRow[] {
  const { verifier } = state.spec.goal;
  const confinement: HeaderRow[] = verifier ? [] : [['commands', confinementText(state) ?? '']];
  return [['verifier', ...describeVerifier(state)], ...confinement];
}

/** A row for every role but the verifier. */
export function workingAgentRows(state: RunState): HeaderRow[] {
  const { goal } = state.spec;
  const rows: HeaderRow[] = [['agent', ...describeAgentAccount(state, goal.agent)]];
  for (const [role, specs] of Object.entries(goal.ladders ?? {})) {
    rows.push(['ladder', `${role}: ${specs.map((spec) => oneLine(spec, 60)).join(', then ')}`]);
  }
  if (goal.planner) rows.push(['planner', oneLine(goal.planner, 120)]);
  if (goal.fanout) {
    const choice = goal.judge ? `judged by ${oneLine(goal.judge, 120)}` : 'and the smallest change wins';
    rows.push(['fan-out', `${goal.fanout} candidates, ${choice}`]);
  }
  if (goal.repair !== goal.agent) rows.push(['repairer', ...describeAgentAccount(state, goal.repair)]);
  return rows;
}

/** Who pays for the agent, and what the agent can reach. */
export function describeAgentAccount(state: RunState, spec: string): string[] {
  const account = state.spec.accounts[spec];
  const reach = state.spec.parent ? '' : (account?.reach ?? '');
  return [`${oneLine(spec, 120)}, paid by ${account?.paidBy}`, confinementText(state) ?? reach];
}

function describeVerifier(state: RunState): string[] {
  const { agent, verifier } = state.spec.goal;
  if (verifier === agent) return ['the same, in a fresh context'];
  if (verifier === null) return ['none'];
  return describeAgentAccount(state, verifier);
}

/** Undefined when commands are not confined. */
function confinementText(state: RunState): string | undefined {
  const { goal, isolation } = state.spec;
  if (goal.sandbox) return `in pawl’s sandbox${goal.sandbox.network ? '' : ', with no network for checks'}`;
  if (!isolation || isolation.unconfined) return undefined;
  return 'confined: your checkout is read-only, and credentials are hidden';
}
