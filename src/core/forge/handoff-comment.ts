// What a loop's comment must say once its run has left the work to a person.

import type { Outcome } from '../journal/ending.ts';
import { endingOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { oneLine } from '../shared/text.ts';
import { sanitize } from './sanitize.ts';

/** The reasons of these are not posted: they may tell of the user's machine, their account, or where a secret is. */
const IN_PUBLIC: Partial<Record<Outcome, string>> = {
  'agent-failed': 'Its agent failed.',
  'check-broken': 'Its checks could not be run.',
  'needs-human': 'It waits for a decision.',
};

/** The comment that the run's ending calls for, until it has been posted. Below `auto` nothing is posted unapproved. */
export function pendingComment(state: RunState): string | undefined {
  const { id } = state;
  const { assignment } = state.spec;
  const ending = endingOf(state);
  if (!ending || ending.cause || state.delivery.commentedOn === state.time.endedAt || !assignment?.loop)
    return undefined;
  const { job, level, permits, items, loop } = assignment;
  const allowed = job === 'edit' && level === 'auto' && permits.some(({ kind }) => kind === 'comment');
  if (!allowed || items.length !== 1 || !items[0]?.subject?.number) return undefined;
  const red = ending.approval?.doubts.some(({ kind }) => kind === 'ci');
  const said = red || ending.outcome === 'stalled' || ending.outcome === 'over-budget';
  const reason = said ? oneLine(ending.reason, 1000) : IN_PUBLIC[ending.outcome];
  // After a push, the comment that belongs to it is still on the agenda.
  const pushed = state.delivery.actionPlan?.actions.some(
    ({ status, commit }) => commit && status !== 'pending' && status !== 'failed',
  );
  if (!reason || (pushed && !red)) return undefined;
  const headline = red ? 'This needs a person.' : 'pawl could not finish this, and has pushed nothing.';
  return sanitize(
    `**${headline}** ${reason}\n\npawl run ${id} of the loop ${loop.name}. For more: \`pawl show ${id}\``,
  );
}
