// How many goals work at once on one machine.

import type { RunResult } from '../views/result.ts';

/** Another goal that a live process of this machine drives. */
export type Contender = Pick<RunResult, 'id' | 'state' | 'updatedAt'>;

/** How many goals come before this one: those that work, and those that were queued earlier. */
export function goalsAhead(own: Contender, others: readonly Contender[]): number {
  const place = ({ updatedAt, id }: Contender): string => `${updatedAt} ${id}`;
  return others.filter((other) => own.state !== 'queued' || other.state !== 'queued' || place(other) < place(own))
    .length;
}

export const MACHINE_DEFAULTS = { maxGoals: 10, keepAwake: true };
