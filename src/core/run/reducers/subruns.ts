import { addUsage, NO_USAGE } from '../../journal/agent.ts';
import { isFromChild } from '../../journal/checkpoint.ts';
import type { Child } from '../../journal/child.ts';
import { endingOf, isHalted, isHeldByPerson, openStep } from '../../journal/selectors.ts';
import type { RunState, SubrunsState } from '../../journal/state.ts';
import type { Reducer } from './reducer.ts';
import { approvalOf } from './resume.ts';

type SubrunsEvent =
  | 'planned'
  | 'plan-refused'
  | 'approved'
  | 'features-taken'
  | 'inherited'
  | 'child-started'
  | 'spent'
  | 'child-ended'
  | 'chosen'
  | 'checkpointed'
  | 'children-wait'
  | 'seated'
  | 'step-ended'
  | 'resumed';

export const SUBRUNS_REDUCER: Reducer<SubrunsState, SubrunsEvent> = {
  planned: (_, { plan }) => ({ plan, planError: undefined }),
  'plan-refused': (_, { fault }) => ({ planError: fault }),
  approved: (_, { commit }, state) => (approvalOf(state, commit)?.of === 'plan' ? { planApproved: true } : {}),
  'features-taken': (_, { judges }) => ({ featureScripts: judges }),
  inherited: (_, { results }) => ({ inherited: results }),

  'child-started': ({ children }, { child }) => ({ children: [...children, { ...child, usage: NO_USAGE }] }),
  spent: (subruns, { spend, child }) =>
    child ? withChild(subruns, child, ({ usage }) => ({ usage: addUsage(usage, spend) })) : {},
  'child-ended': (subruns, { child, result }) => withChild(subruns, child, () => ({ result })),
  chosen: (_, { choice }) => ({ choice }),
  checkpointed: ({ children }, { checkpoint }) => {
    if (!isFromChild(checkpoint)) return {};
    if (checkpoint.by === 'candidate') return { adopted: children.length };
    // A feature that was interrupted after the last passed one may still pass, and is adopted then.
    return { adopted: children.findLastIndex(({ kind, result }) => kind === 'feature' && result?.passed) + 1 };
  },

  'children-wait': (_, { wait }) => ({ childrenWait: wait }),
  seated: () => ({ childrenWait: undefined }),
  'step-ended': ({ children }, _, state) => {
    const step = openStep(state);
    const haltedChildren = isHalted(state) && (step?.kind === 'candidates' || step?.kind === 'feature');
    return { childrenWait: undefined, children: haltedChildren ? children.map(reopened) : children };
  },
  resumed: (_, { note }, state) => ({
    childrenWait: undefined,
    ...(endingOf(state) && reopenChildren(state, Boolean(note))),
  }),
};

function withChild(
  { children }: SubrunsState,
  id: string,
  change: (child: Child) => Partial<Child>,
): Partial<SubrunsState> {
  return { children: children.map((child) => (child.id === id ? { ...child, ...change(child) } : child)) };
}

function reopened(child: Child): Child {
  return child.result?.unfinished && child.kind !== 'helper' ? { ...child, result: undefined } : child;
}

/**
 * Children that ended together with their parent continue with it. After a note, or a fan-out in which no candidate
 * passed, the work that was given up gets another try.
 */
function reopenChildren(state: RunState, hasNote: boolean): Partial<SubrunsState> {
  const { children, choice, retryFrom } = state.subruns;
  if (choiceWasEarly(state)) return { children: children.map(reopened), choice: undefined, adopted: 0 };
  if (choice) return { retryFrom: children.length };
  return { children: children.map(reopened), retryFrom: hasNote ? children.length : retryFrom };
}

/** No candidate had passed, some were only interrupted, and nobody has built on the chosen work since. */
function choiceWasEarly(state: RunState): boolean {
  const { choice, children } = state.subruns;
  return (
    choice?.by === 'score' &&
    children.some(({ kind, result }) => kind === 'candidate' && result?.unfinished) &&
    !isHeldByPerson(state) &&
    state.work.checkpoints.every(({ cause, by }) => cause !== 'turn' || by === 'candidate')
  );
}
