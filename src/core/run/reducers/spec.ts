import type { RunSpec } from '../../journal/state.ts';
import { isInside } from '../../shared/paths.ts';
import type { Reducer } from './reducer.ts';
import { union } from './reducer.ts';

type SpecEvent = 'seated' | 'moved' | 'setup-found' | 'confirmed' | 'resumed' | 'ended';

export const SPEC_REDUCER: Reducer<RunSpec, SpecEvent> = {
  seated: (_, { accounts }) => ({ accounts }),
  moved: ({ origin }, { checkout, gitDir }) => {
    const follow = (file: string): string =>
      isInside(file, origin.checkout) ? checkout + file.slice(origin.checkout.length) : file;
    return { origin: { ...origin, checkout, gitDir, holdoutPaths: origin.holdoutPaths?.map(follow) } };
  },
  'setup-found': ({ goal }, { command }) => ({ goal: { ...goal, setup: command } }),
  confirmed: ({ goal }, { knownRed }) => ({ goal: { ...goal, knownRed: union(goal.knownRed, knownRed) } }),
  resumed: ({ goal }, { budget, env, unprotect = [] }) => ({
    goal: {
      ...goal,
      ...(env && { env: union(goal.env ?? [], env) }),
      unprotect: union(goal.unprotect, unprotect),
      budget: { ...goal.budget, ...budget },
    },
  }),
  ended: (_, { branch }) => ({ branch }),
};
