import { endingOf, isQueued } from '../../journal/selectors.ts';
import type { OwnerState } from '../../journal/state.ts';
import type { Reducer } from './reducer.ts';

type OwnerEvent = 'seated' | 'resumed';

export const OWNER_REDUCER: Reducer<OwnerState, OwnerEvent> = {
  // A worker that takes a run which was neither queued nor being stopped takes it from one that died.
  seated: ({ crashes }, { worker }, state) => ({
    worker,
    crashes: isQueued(state) || state.steering.stop ? crashes : crashes + 1,
  }),
  resumed: ({ crashes }, _, state) => {
    if (state.spec.fleet) return { crashes: 0 };
    return { crashes: endingOf(state) ? crashes : crashes + 1 };
  },
};
