// What wasted turns have cost.

import { addUsage, type Usage } from '../../journal/agent.ts';

export interface Waste extends Usage {
  turns: number;
  /** How many of the turns have an unknown cost. */
  unmetered: number;
}

export const NO_WASTE: Waste = { turns: 0, unmetered: 0, tokens: 0, costUsd: 0 };

/** The spend is null if turns were wasted and none of them reported its spend. */
export function sumOfWaste(a: Waste, b: Waste): Waste {
  if (a.turns === 0) return b;
  if (b.turns === 0) return a;
  return {
    turns: a.turns + b.turns,
    unmetered: a.unmetered + b.unmetered,
    ...addUsage(a, { tokens: b.tokens ?? undefined, costUsd: b.costUsd ?? undefined }),
  };
}
