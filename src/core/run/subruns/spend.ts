import { asSpend, plus } from '../../journal/agent.ts';
import type { Share } from '../../journal/child.ts';
import type { RunState } from '../../journal/state.ts';

/** Who did what at what cost, children included. One that is still going on counts as its kind, under its first agent. */
export function spendByAgent(state: RunState): Share[] {
  const parts: Share[] = [
    ...state.agents.calls.map(({ role, agent, usage }) => ({ role, agent, calls: 1, usage })),
    ...state.subruns.children.flatMap(
      ({ kind, agent, usage, result }) => result?.spend ?? { role: kind, agent, calls: 1, usage },
    ),
    ...state.experiment.trials.map(({ arm, usage }) => ({ role: 'trial', agent: arm, calls: 1, usage })),
  ];
  const shares = new Map<string, Share>();
  for (const part of parts) {
    const key = `${part.role} ${part.agent}`;
    const known = shares.get(key);
    const spend = asSpend(part.usage);
    shares.set(key, known ? { ...known, calls: known.calls + part.calls, usage: plus(known.usage, spend) } : part);
  }
  return [...shares.values()];
}
