// What the events about plans, children and ladders change. `fold` applies them.
import { plus } from '../../journal/agent.ts';
import type { Child, Plan } from '../../journal/child.ts';
import type { RunEvent } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';

type Types =
  'planned' | 'plan-refused' | 'child-started' | 'child-ended' | 'children-wait' | 'chosen' | 'climbed' | 'summarized';

export const TEAM_CHANGES: {
  [Type in Types]: (state: RunState, event: Extract<RunEvent, { type: Type }>) => Partial<RunState>;
} = {
  planned: (state, { plan }) => ({ plan, planFault: undefined, ...awaitingStartUp(state, plan) }),
  'plan-refused': (_, { fault }) => ({ planFault: fault }),
  'child-started': ({ children }, { child }) => ({
    children: [...children, { ...child, usage: { tokens: null, costUsd: null } }],
  }),
  'child-ended': (state, { child, result }) => withChild(state, child, () => ({ result })),
  'children-wait': (_, { wait }) => ({ childrenWait: wait }),
  // A limit that the judge met holds up nothing else.
  chosen: (_, { choice }) => ({ choice, limit: undefined }),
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

/** What follows when a child's work has become the run's latest checkpoint. */
export function adoptedFrom(state: RunState, by: 'candidate' | 'features', notesGiven = 0): Partial<RunState> {
  // A feature that was broken off after the last that passed may yet pass, and be taken over in its turn.
  const adopted =
    1 +
    state.children.findLastIndex(({ kind, result }) => by === 'candidate' || (kind === 'feature' && result?.passed));
  const given = Math.max(state.notesGiven, notesGiven);
  return {
    adopted,
    notesGiven: given,
    noteOwed: state.noteOwed && given < state.notes.length,
    // Features that passed are the floor from here on, even if the run ends before its own checks have judged them.
    ...(by === 'features' && { best: state.checkpoints.length, ...awaitingStartUp(state, state.plan) }),
  };
}

function awaitingStartUp({ lease }: RunState, plan: Plan | undefined): Partial<RunState> {
  return lease && plan?.setup ? { lease: { ...lease, stale: true } } : {};
}

export function reopenedChild(child: Child): Child {
  return child.result?.unfinished && child.kind !== 'helper' ? { ...child, result: undefined } : child;
}

/** Children that ended with their parent go on with it. After a note, or a lost fan-out, what was given up gets another try. */
export function reopenTeam(state: RunState, noted: boolean): Partial<RunState> {
  const { children, retryFrom } = state;
  const choice = choiceWasEarly(state) ? undefined : state.choice;
  const early = choice !== state.choice;
  return {
    children: choice ? children : children.map(reopenedChild),
    ...(early ? { choice, adopted: 0 } : { retryFrom: noted || choice ? children.length : retryFrom }),
  };
}

/** None had passed, some were only cut off, and nobody has built on the nearest work since. */
function choiceWasEarly({ choice, children, checkpoints, handedOver }: RunState): boolean {
  return (
    choice?.by === 'score' &&
    children.some(({ kind, result }) => kind === 'candidate' && result?.unfinished) &&
    !handedOver &&
    checkpoints.every(({ cause, by }) => cause !== 'turn' || by === 'candidate')
  );
}
