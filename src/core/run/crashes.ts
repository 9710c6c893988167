// When pawl gives up on a run whose process keeps dying. A person can always resume it.

import type { Ending } from '../journal/ending.ts';
import type { RunState } from '../journal/state.ts';

/** How often a loop continues a run after a crash on its own machine. */
const MAX_LOCAL_CRASHES = 3;
/** Workers also go away for ordinary reasons, such as a deployment, so the fleet allows more. */
export const MAX_FLEET_CRASHES = 5;

/** How a loop's interrupted run ends, if it is not to be continued again. */
export function endingAfterCrashes(state: RunState): Ending | undefined {
  if (state.owner.crashes < MAX_LOCAL_CRASHES) return undefined;
  return { outcome: 'needs-human', reason: `It was interrupted ${MAX_LOCAL_CRASHES + 1} times.` };
}
