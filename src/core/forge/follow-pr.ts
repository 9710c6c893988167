// What becomes of a run after it has ended, by what happens to its pull request.

import type { RunEvent } from '../journal/events.ts';
import { endingOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { listOf } from '../shared/text.ts';
import { type CiState, ciStateOf, hasFailed, type Status } from './ci.ts';
import { pendingComment } from './handoff-comment.ts';

/** A pull request that nobody decides on is not watched for ever. */
const FOLLOWED_MS = 60 * 86_400_000;

export interface Followed {
  number: number;
  commit: string;
  /** pawl opened it, and did not just push to it. */
  own: boolean;
}

/** The pull request that the run's work has gone to. */
export function pullOf(state: RunState): Followed | undefined {
  const sent = state.delivery.actionPlan?.actions.find(({ status, commit }) => status === 'done' && commit);
  const subject = state.spec.assignment?.items[0]?.subject;
  const number = sent?.number ?? (subject?.type === 'pull' ? subject.number : undefined);
  return sent?.commit && number ? { number, commit: sent.commit, own: sent.number !== undefined } : undefined;
}

/** A result that waits for review is followed too, so that it is dropped if its subject is settled meanwhile. */
export function isFollowed(state: RunState): boolean {
  const { assignment } = state.spec;
  const { pull } = state.delivery;
  const ending = endingOf(state);
  if (!ending || pull) return false;
  return (
    pullOf(state) !== undefined ||
    pendingComment(state) !== undefined ||
    (ending.outcome === 'needs-human' && assignment?.items.length === 1 && assignment.items[0]?.subject !== undefined)
  );
}

export interface Sighting {
  state: 'open' | 'merged' | 'closed';
  head: string;
  /** Of the run's commit, while that is the head. A workflow run that has not finished is among them. */
  statuses?: Status[];
}

/** CI was red on the run's commit, and a person has sent the run on all the same. */
export function isReleased(state: RunState): boolean {
  const ending = endingOf(state);
  return state.delivery.ci === 'red' && (ending?.outcome === 'met' || ending?.outcome === 'reported');
}

/** A quick check can pass before the others have registered, so those that were red on the pull request must be among them. */
function verdictOn(run: RunState, { own }: Followed, statuses: readonly Status[]): CiState {
  const passed = statuses.filter(({ result }) => result === 'success').map(({ name }) => name);
  const awaited = !own && run.spec.assignment?.failures?.some(({ name }) => !passed.includes(name));
  const state = ciStateOf(statuses);
  return state === 'green' && awaited ? 'pending' : state;
}

/** The events that a look at the pull request calls for. */
export function eventsAfter(state: RunState, pull: Followed, seen: Sighting, now: number): RunEvent[] {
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
    // GitHub moves a pull request's head a little after the push.
    const lags = seen.head === assignment?.items[0]?.subject?.head;
    return ci === 'pending' && !lags ? [{ type: 'ci-seen', state: 'overtaken' }] : [];
  }
  const { statuses = [] } = seen;
  const verdict = verdictOn(state, pull, statuses);
  if (verdict !== 'red') return verdict === ci ? [] : [{ type: 'ci-seen', state: verdict }];
  const failing = statuses.filter(({ result }) => hasFailed(result)).map(({ name }) => name);
  const reason = `CI fails on pawl’s commit ${commit.slice(0, 8)} in pull request #${number}: ${listOf(failing)}. pawl does not try again.`;
  const approval = { commit, doubts: [{ kind: 'ci', text: reason } as const] };
  return [
    { type: 'ci-seen', state: 'red' },
    { type: 'ended', branch, ending: { outcome: 'needs-human', reason, approval } },
  ];
}
