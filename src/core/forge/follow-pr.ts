// Follows a run after it has ended: what happens to its pull request can still change the run's ending.

import type { RunEvent } from '../journal/events.ts';
import { endingOf, pushedAction } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { formatList } from '../shared/text.ts';
import { type CiState, type CiStatus, ciStateOf } from './ci/status.ts';
import { pendingComment } from './handoff-comment.ts';

/** pawl stops following a pull request that is still open after this long. */
const FOLLOWED_MS = 60 * 86_400_000;

export interface FollowedPull {
  number: number;
  commit: string;
  /** pawl opened the pull request, and did not only push to it. */
  own: boolean;
}

/** The pull request that the run's work was pushed to. */
export function findFollowedPull(state: RunState): FollowedPull | undefined {
  const sent = pushedAction(state);
  const subject = state.spec.assignment?.items[0]?.subject;
  const number = sent?.number ?? (subject?.type === 'pull' ? subject.number : undefined);
  return sent?.commit && number ? { number, commit: sent.commit, own: sent.number !== undefined } : undefined;
}

/** A result that waits for review is followed too, so that it can be dropped if its subject becomes stale. */
export function isFollowed(state: RunState): boolean {
  const { assignment } = state.spec;
  const { pull } = state.delivery;
  const ending = endingOf(state);
  if (!ending || pull) return false;
  return (
    findFollowedPull(state) !== undefined ||
    pendingComment(state) !== undefined ||
    (ending.outcome === 'needs-human' && assignment?.items.length === 1 && assignment.items[0]?.subject !== undefined)
  );
}

export interface PullStatus {
  state: 'open' | 'merged' | 'closed';
  head: string;
  /** CI on the run's commit, while that commit is the head. An unfinished workflow run is included. */
  statuses?: CiStatus[];
}

/** CI was red on the run's commit, and a person has approved or resumed the run anyway. */
export function isRedCiOverruled(state: RunState): boolean {
  const ending = endingOf(state);
  return state.delivery.ci === 'red' && (ending?.outcome === 'met' || ending?.outcome === 'reported');
}

/** A quick check can pass before the others appear, so CI is only green once the checks that were red have passed. */
function ciStateAfterPush(run: RunState, { own }: FollowedPull, statuses: readonly CiStatus[]): CiState {
  const passed = statuses.filter(({ result }) => result === 'success').map(({ name }) => name);
  const awaited = !own && run.spec.assignment?.failures?.some(({ name }) => !passed.includes(name));
  const state = ciStateOf(statuses);
  return state === 'green' && awaited ? 'pending' : state;
}

/** The events to append to the run's journal, given the current status of its pull request. */
export function eventsForPullStatus(state: RunState, pull: FollowedPull, seen: PullStatus, now: number): RunEvent[] {
  const { branch, assignment } = state.spec;
  const { ci = 'pending' } = state.delivery;
  const ending = endingOf(state);
  const { number, commit } = pull;
  if (seen.state !== 'open' || now - state.time.createdAt > FOLLOWED_MS) {
    const outcome = seen.state === 'open' ? 'forgotten' : seen.state;
    const reason = `Pull request #${number} was ${outcome === 'forgotten' ? 'left open for 60 days' : outcome}.`;
    const close: RunEvent[] =
      ending?.outcome === 'needs-human' ? [{ type: 'ended', branch, ending: { outcome: 'stopped', reason } }] : [];
    return [{ type: 'pull-ended', outcome }, ...close];
  }
  if (ci === 'red' || ending?.outcome === 'needs-human') return [];
  if (seen.head !== commit) {
    // The forge updates a pull request's head a moment after the push.
    const lags = seen.head === assignment?.items[0]?.subject?.head;
    return ci === 'pending' && !lags ? [{ type: 'ci-seen', state: 'overtaken' }] : [];
  }
  const { statuses = [] } = seen;
  const ciNow = ciStateAfterPush(state, pull, statuses);
  if (ciNow !== 'red') return ciNow === ci ? [] : [{ type: 'ci-seen', state: ciNow }];
  const failing = statuses.filter(({ result }) => result === 'failure').map(({ name }) => name);
  const reason = `CI fails on pawl’s commit ${commit.slice(0, 8)} in pull request #${number}: ${formatList(failing)}. pawl does not try again.`;
  const approval = { commit, doubts: [{ kind: 'ci', text: reason } as const] };
  return [
    { type: 'ci-seen', state: 'red' },
    { type: 'ended', branch, ending: { outcome: 'needs-human', reason, approval } },
  ];
}
