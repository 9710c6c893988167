import { addUsage, asSpend } from '../../journal/agent.ts';
import type { AgentSpend } from '../../journal/child.ts';
import type { RunState } from '../../journal/state.ts';

/**
 * Calls and cost by role and agent, children included. A running child is listed under its kind and its first agent.
 */
export function spendByAgent(state: RunState): AgentSpend[] {
  const parts: AgentSpend[] = [
    ...state.agents.calls.map(({ role, agent, usage }) => ({ role, agent, calls: 1, usage })),
    ...state.subruns.children.flatMap(
      ({ kind, agent, usage, result }) => result?.spend ?? { role: kind, agent, calls: 1, usage },
    ),
    ...state.experiment.trials.map(({ arm, usage }) => ({ role: 'trial', agent: arm, calls: 1, usage })),
  ];
  const shares = new Map<string, AgentSpend>();
  for (const part of parts) {
    const key = `${part.role} ${part.agent}`;
    const known = shares.get(key);
    const spend = asSpend(part.usage);
    shares.set(key, known ? { ...known, calls: known.calls + part.calls, usage: addUsage(known.usage, spend) } : part);
  }
  return [...shares.values()];
}
