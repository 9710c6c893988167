// What the events about plans, children and ladders change. `fold` applies them.
import { plus } from '../agent.ts';
import type { RunEvent } from '../events.ts';
import type { RunState } from '../state.ts';
import type { Child } from './child.ts';

type Types = 'planned' | 'plan-refused' | 'child-started' | 'child-ended' | 'chosen' | 'climbed' | 'summarized';

export const TEAM_CHANGES: {
  [Type in Types]: (state: RunState, event: Extract<RunEvent, { type: Type }>) => Partial<RunState>;
} = {
  planned: (_, { plan }) => ({ plan, planFault: undefined }),
  'plan-refused': (_, { fault }) => ({ planFault: fault }),
  'child-started': ({ children }, { child }) => ({
    children: [...children, { ...child, usage: { tokens: null, costUsd: null } }],
  }),
  'child-ended': (state, { child, result }) => withChild(state, child, () => ({ result })),
  chosen: (_, { choice }) => ({ choice }),
  climbed: ({ rungs, checkpoints, calls }, { role, rung }) => ({
    rungs: { ...rungs, [role]: rung },
    limit: undefined,
    fresh: { checkpoint: checkpoints.length, call: calls.length },
  }),
  summarized: (_, { text }) => ({ summary: text }),
};

export function withChild(
  { children }: RunState,
  id: string,
  change: (child: Child) => Partial<Child>,
): Partial<RunState> {
  return { children: children.map((child) => (child.id === id ? { ...child, ...change(child) } : child)) };
}

export function spentByChild(state: RunState, id: string, spend: Parameters<typeof plus>[1]): Partial<RunState> {
  return withChild(state, id, ({ usage }) => ({ usage: plus(usage, spend) }));
}

/** Children that ended with their parent go on with it. After a note, or a lost fan-out, what was given up gets another try. */
export function reopenTeam({ children, choice, retryFrom }: RunState, noted: boolean): Partial<RunState> {
  const reopened = (child: Child): Child =>
    child.result?.unfinished && child.kind !== 'helper' && !choice ? { ...child, result: undefined } : child;
  return { children: children.map(reopened), retryFrom: noted || choice ? children.length : retryFrom };
}
