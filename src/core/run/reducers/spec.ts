import type { ActionPermission } from '../../journal/action.ts';
import type { RunSpec } from '../../journal/state.ts';
import { withSearchEnded } from '../../metrics/open-ended.ts';
import { isInside } from '../../shared/paths.ts';
import { isFinished } from '../command-conditions.ts';
import type { Reducer } from './reducer.ts';
import { union } from './reducer.ts';

type SpecEvent = 'seated' | 'moved' | 'setup-found' | 'confirmed' | 'resumed' | 'pull-requested' | 'ended';

export const SPEC_REDUCER: Reducer<RunSpec, SpecEvent> = {
  seated: (_, { accounts }) => ({ accounts }),
  moved: ({ origin }, { checkout, gitDir }) => {
    const follow = (file: string): string =>
      isInside(file, origin.checkout) ? checkout + file.slice(origin.checkout.length) : file;
    return { origin: { ...origin, checkout, gitDir, holdoutPaths: origin.holdoutPaths?.map(follow) } };
  },
  'setup-found': ({ goal }, { command }) => ({ goal: { ...goal, setup: command } }),
  confirmed: ({ goal }, { knownRed }) => ({ goal: { ...goal, knownRed: union(goal.knownRed, knownRed) } }),
  'pull-requested': ({ goal, assignment }, { branch, upstream }) => {
    const notify = assignment?.permits.filter(({ kind }) => kind === 'notify') ?? [];
    const permits: ActionPermission[] = [{ kind: 'open-pr', max: 1, draft: false }, ...notify];
    return {
      goal: withSearchEnded(goal),
      assignment: {
        job: 'edit',
        level: 'auto',
        items: [],
        brief: goal.text,
        ...assignment,
        branch,
        permits,
        ...(upstream && { upstream }),
      },
    };
  },
  resumed: ({ goal }, { budget, env, unprotect = [], revises }, state) => ({
    goal: {
      ...(revises && isFinished(state) ? withSearchEnded(goal) : goal),
      ...(env && { env: union(goal.env ?? [], env) }),
      unprotect: union(goal.unprotect, unprotect),
      budget: { ...goal.budget, ...budget },
    },
  }),
  ended: (_, { branch }) => ({ branch }),
};
