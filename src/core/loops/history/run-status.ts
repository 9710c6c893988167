// The status of a loop's run, and what the earlier runs on an item mean for that item.

import { isSameRedStreak, isSameTry } from '../../forge/ci/red-streak.ts';
import { findFollowedPull } from '../../forge/follow-pr.ts';
import type { EndingCause } from '../../journal/ending.ts';
import { endingOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { count } from '../../shared/units.ts';
import type { Item } from '../item.ts';
import type { Level } from '../loop.ts';

/**
 * - `open`: the run has not ended. `suspended`: it ended only because pawl was shut down. The loop continues both.
 * - `waiting`: it waits for a person. `proposed`: its pull request is open.
 * - `done`: it ended well, and nobody has accepted or rejected it.
 * - `failed`: it ended unmet. `capped`: the daily budget or a newer run ended it. `stale`: its item or branch changed.
 * - `excused`: it could not work, for a reason that has nothing to do with the item.
 * - `stopped`: a person stopped it.
 */
export type LoopRunStatus =
  | 'open'
  | 'suspended'
  | 'waiting'
  | 'proposed'
  | 'done'
  | 'accepted'
  | 'rejected'
  | 'failed'
  | 'capped'
  | 'stale'
  | 'excused'
  | 'stopped';

const BY_CAUSE = {
  shutdown: 'suspended',
  daily: 'capped',
  stale: 'stale',
  superseded: 'capped',
  account: 'excused',
  login: 'excused',
  // A push that origin refuses will be refused again, so these runs must count toward the loop's limits.
  unpushed: 'failed',
} as const satisfies Record<EndingCause, LoopRunStatus>;

export function loopRunStatus(state: RunState): LoopRunStatus {
  const { opinion, actionPlan, pull } = state.delivery;
  const { assignment } = state.spec;
  const ending = endingOf(state);
  if (!ending) return 'open';
  if (opinion && (opinion === 'rejected' || pull === 'merged')) return opinion;
  if ((ending.outcome === 'met' || ending.outcome === 'reported') && findFollowedPull(state)?.own)
    return pull ? 'done' : 'proposed';
  if (ending.cause) return BY_CAUSE[ending.cause];
  switch (ending.outcome) {
    case 'needs-human':
      return opinion === 'accepted' && !ending.approval ? opinion : 'waiting';
    case 'stopped':
      return 'stopped';
    case 'met':
    case 'reported': {
      // At `auto` nobody is asked, so a performed action counts as accepted until a person rejects it.
      const performed = actionPlan?.actions.some(({ status }) => status === 'done');
      return opinion ?? (assignment?.level === 'auto' && performed ? 'accepted' : 'done');
    }
    case 'already-met':
      return 'done';
    default:
      return 'failed';
  }
}

/** An earlier run on an item. */
export interface Attempt {
  run: string;
  revision: string;
  level: Level;
  status: LoopRunStatus;
  /** The commit that the run pushed. */
  pushed?: string;
  /** CI was red on that commit, and a person has approved or resumed the run since. */
  released?: boolean;
  at: number;
  /** The name of the run's loop, if that is a different loop. */
  other?: string;
}

/** The most runs in an hour for an item that keeps changing, such as a busy pull request. */
const RUNS_AN_HOUR = 6;

/**
 * The attempts that count at a level. A report did not do the work, so a loop that was raised above `report` takes the
 * item again.
 */
function attemptsThatCount(level: Level, attempts: readonly Attempt[]): Attempt[] {
  return attempts.filter((attempt) => level === 'report' || attempt.level !== 'report');
}

/**
 * The revisions whose requests need no other run. A request stays open while its run has failed, or waits with nothing
 * pushed.
 */
export function handledRevisions(level: Level, attempts: readonly Attempt[]): string[] {
  return attemptsThatCount(level, attempts)
    .filter(({ status, pushed }) => pushed || ['done', 'proposed', 'accepted', 'rejected', 'stopped'].includes(status))
    .map(({ revision }) => revision);
}

/**
 * The run that pushed the item's current commit. A revision may have more parts after the commit, each following a `+`.
 */
export function findPusher(item: Item, attempts: readonly Attempt[]): Attempt | undefined {
  const [commit = ''] = item.revision.split('+');
  return commit.length >= 7 ? attempts.findLast(({ pushed }) => pushed?.startsWith(commit)) : undefined;
}

/** The status of an item whose commit pawl pushed. Undefined if something else about the item is new. */
function statusAfterPush({ revision, subject }: Item, pusher: Attempt): 'handled' | { skip: string } | undefined {
  const { run, released, status } = pusher;
  // A re-run makes a red commit pending for a while.
  if ((subject?.red && !released) || (subject?.pending && status === 'waiting')) {
    const ways = status === 'waiting' ? `pushes to it, or approves or resumes run ${run}` : 'pushes to it';
    return { skip: `Run ${run} pushed its commit, and that needs a person. It gets no other run until one ${ways}.` };
  }
  const known = pusher.revision.split('+');
  const [, ...parts] = revision.split('+');
  if (!parts.every((part) => part === 'red' || known.includes(part))) return undefined;
  return subject?.rebase
    ? { skip: `It needs a rebase after that of run ${run}. pawl tries one, so the next is for a person.` }
    : 'handled';
}

/** Whether an attempt was on the item as it is now. For a CI failure, a rejection covers the whole red streak. */
function isOnSameRevision({ revision, status }: Attempt, item: Item): boolean {
  if (item.subject?.workflows === undefined) return revision === item.revision;
  return status === 'rejected' ? isSameRedStreak(revision, item.revision) : isSameTry(revision, item.revision);
}

/**
 * Whether an item needs a run (`new`), needs nothing (`handled`), or is skipped for a reason that people should see.
 */
export function decideItemStatus(
  item: Item,
  attempts: readonly Attempt[],
  level: Level,
  allowed: number,
  now: number,
): 'new' | 'handled' | { skip: string } {
  const pusher = findPusher(item, attempts);
  const afterPush = pusher && statusAfterPush(item, pusher);
  if (afterPush) return afterPush;
  const tries = attemptsThatCount(level, attempts).filter((attempt) => isOnSameRevision(attempt, item));
  const find = (...statuses: LoopRunStatus[]): Attempt | undefined =>
    tries.findLast(({ status }) => statuses.includes(status));
  const name = ({ run, other }: Attempt): string => `${run}${other ? ` of the loop ${other}` : ''}`;
  const done = find('done', 'proposed', 'accepted', 'rejected');
  const waiting = find('waiting');
  const open = find('open', 'suspended');
  const stopped = find('stopped');
  if (done?.other) return { skip: `Run ${name(done)} has handled it.` };
  if (done) return 'handled';
  if (waiting) return { skip: `Run ${name(waiting)} is waiting for a person.` };
  if (open) return { skip: `Run ${name(open)} has not ended.` };
  if (stopped) return { skip: `A person stopped run ${name(stopped)}. To go on: pawl resume ${stopped.run}` };
  const unmet = tries.filter(({ status }) => status !== 'excused');
  // A run that was cut off by a budget or a moved branch says little about the item. It counts as a third of a failure,
  // so that the item is still not retried for ever.
  const weight = unmet.reduce((sum, { status }) => sum + (status === 'failed' ? 3 : 1), 0);
  const busy = item.outside && attempts.filter(({ at }) => now - at < 3_600_000).length >= RUNS_AN_HOUR;
  if (weight < 3 * allowed)
    return busy ? { skip: `It has had ${RUNS_AN_HOUR} runs in an hour, which is the limit.` } : 'new';
  return {
    skip: `It ended unmet in ${count(unmet.length, 'attempt')}, which is the limit. The last was run ${unmet.at(-1)?.run}.`,
  };
}

/** The earlier runs that still wait for a person, and that a new run on the item replaces. */
export function supersededBy(item: Item, attempts: readonly Attempt[]): string[] {
  return attempts
    .filter(
      ({ status, revision, other }) =>
        !other && (status === 'stale' || (status === 'waiting' && revision !== item.revision)),
    )
    .map(({ run }) => run);
}

/** Whether a run with this status did nothing outside pawl, and so was not a real attempt. */
export function hadNoEffect(status: LoopRunStatus): boolean {
  return status === 'excused' || status === 'capped' || status === 'stale';
}
