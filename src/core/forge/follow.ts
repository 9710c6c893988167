// What becomes of a run after it has ended, by what happens to its pull request.
import type { RunEvent } from '../events.ts';
import type { RunState } from '../state.ts';
import { listOf } from '../text.ts';
import type { CiState } from './ci.ts';

/** A pull request that nobody decides on is not watched for ever. */
const FOLLOWED_MS = 60 * 86_400_000;

export interface Followed {
  number: number;
  commit: string;
  /** pawl opened it, and did not just push to it. */
  own: boolean;
}

/** The pull request that the run's work has gone to. */
export function pullOf({ agenda, order }: RunState): Followed | undefined {
  const sent = agenda?.actions.find(({ status, commit }) => status === 'done' && commit);
  const subject = order?.items[0]?.subject;
  const number = sent?.number ?? (subject?.type === 'pull' ? subject.number : undefined);
  return sent?.commit && number ? { number, commit: sent.commit, own: sent.number !== undefined } : undefined;
}

/** A result that waits for review is followed too, so that it is dropped if its subject is settled meanwhile. */
export function isFollowed(state: RunState): boolean {
  const { ending, order, pull } = state;
  if (!ending || pull) return false;
  return (
    pullOf(state) !== undefined ||
    (ending.outcome === 'needs-human' && order?.items.length === 1 && order.items[0]?.subject !== undefined)
  );
}

export interface Sighting {
  state: 'open' | 'merged' | 'closed';
  head: string;
  /** Of the run's commit. Absent once that is settled. */
  ci?: { state: CiState; failing: string[] };
}

/** The events that a look at the pull request calls for. */
export function eventsAfter(state: RunState, { number, commit }: Followed, seen: Sighting, now: number): RunEvent[] {
  const { branch, ending } = state;
  if (seen.state !== 'open' || now - state.createdAt > FOLLOWED_MS) {
    const outcome = seen.state === 'open' ? 'forgotten' : seen.state;
    const reason = `Pull request #${number} was ${outcome === 'forgotten' ? 'left open for 60 days' : outcome}.`;
    const close: RunEvent[] =
      ending?.outcome === 'needs-human' ? [{ type: 'ended', branch, ending: { outcome: 'stopped', reason } }] : [];
    return [{ type: 'pull-ended', outcome }, ...close];
  }
  if (state.ci || ending?.outcome === 'needs-human') return [];
  if (seen.head !== commit) return [{ type: 'ci-seen', state: 'overtaken' }];
  if (!seen.ci || seen.ci.state === 'pending') return [];
  if (seen.ci.state === 'green') return [{ type: 'ci-seen', state: 'green' }];
  const reason = `CI fails on pawl’s commit ${commit.slice(0, 8)} in pull request #${number}: ${listOf(seen.ci.failing)}. pawl does not try again.`;
  const approval = { commit, doubts: [{ kind: 'ci', text: reason } as const] };
  return [
    { type: 'ci-seen', state: 'red' },
    { type: 'ended', branch, ending: { outcome: 'needs-human', reason, approval } },
  ];
}
