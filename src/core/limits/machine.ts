// How many goals work at once on one machine.

import { headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { RunResult } from '../views/result.ts';

/** Another goal that a live process of this machine drives. */
export type Contender = Pick<RunResult, 'id' | 'state' | 'startedAt'>;

/** How many goals come before this one: those that work, and the older ones that are queued. */
export function goalsAhead(own: Contender, others: readonly Contender[]): number {
  const place = ({ startedAt, id }: Contender): string => `${startedAt} ${id}`;
  return others.filter((other) => own.state !== 'queued' || other.state !== 'queued' || place(other) < place(own))
    .length;
}

export const MACHINE_DEFAULTS = { maxGoals: 10, keepAwake: true };

/** Opening a pull request for proven work is quick, and does not wait for a place. */
export function onlyDelivers(state: RunState): boolean {
  return Boolean(headOf(state).judgement?.proven) && !state.steering.notePending && !state.rebase.current;
}
