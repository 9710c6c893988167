// The comment that a loop posts when its run has left the work to a person.

import type { Outcome } from '../journal/ending.ts';
import { endingOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { oneLine } from '../shared/text.ts';
import { sanitize } from './sanitize.ts';

/** Posted instead of the real reason, which may reveal the user's machine, their account, or where a secret is. */
const PUBLIC_REASONS: Partial<Record<Outcome, string>> = {
  'agent-failed': 'Its agent failed.',
  'check-broken': 'Its checks could not be run.',
  'needs-human': 'It waits for a decision.',
};

/** The comment for the run's ending, if it is not posted yet. Only a loop at `auto` posts one, since nobody approves it. */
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
  const isReasonPublic = red || ending.outcome === 'stalled' || ending.outcome === 'over-budget';
  const reason = isReasonPublic ? oneLine(ending.reason, 1000) : PUBLIC_REASONS[ending.outcome];
  // After a push, the action plan already has a comment about that push.
  const pushed = state.delivery.actionPlan?.actions.some(
    ({ status, commit }) => commit && status !== 'pending' && status !== 'failed',
  );
  if (!reason || (pushed && !red)) return undefined;
  const headline = red ? 'This needs a person.' : 'pawl could not finish this, and has pushed nothing.';
  return sanitize(
    `**${headline}** ${reason}\n\npawl run ${id} of the loop ${loop.name}. For more: \`pawl show ${id}\``,
  );
}
