// Whether a loop's job may start. This is decided inside the transaction that takes the job's claims.

import { usesOwnBranch } from '../journal/action.ts';
import { matchesName } from '../shared/globs.ts';
import { oneLine } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import { dailyRefusal, type LoopAndTotal, type Spent } from './daily-budget.ts';
import { type Item, isBranchName } from './item.ts';
import {
  type Level,
  type Loop,
  type LoopState,
  levelOf,
  type PauseSwitch,
  type SharedLoopSettings,
  whyHalted,
} from './loop.ts';

/** A claim lasts this long after its last heartbeat. */
export const CLAIM_MS = 60_000;

/** The exclusive right to fire a loop, to work on an item, or to change a branch. */
export interface Claim {
  key: string;
  /** A `work` claim is one of the `maxRuns` runs that may go on at once. */
  kind: 'fire' | 'work' | 'item' | 'branch';
  /** A fencing token: each later holder gets a larger one. It is checked before anything is done under the claim. */
  token: number;
  project: string;
  loop: string;
  /** The item or the branch. */
  subject: string;
  /** Absent until the run exists. */
  run?: string;
  expiresAt: number;
  /** The claim belongs to a run of the fleet, and lasts until that run has ended. */
  bound?: boolean;
}

export type ClaimRequest = Pick<Claim, 'key' | 'kind' | 'subject'>;

/** One run that a loop would like to start. */
export interface LoopJob {
  items: Item[];
  branch?: string;
}

/**
 * The claims that a job needs. `remote` names the repository that branches are pushed to, so that two clones of it
 * compete.
 */
export function claimsFor(
  loop: Loop,
  level: Level,
  job: LoopJob,
  place: { project: string; remote: string },
): ClaimRequest[] {
  const wanted = (kind: Claim['kind'], subject: string, ...scope: unknown[]): ClaimRequest => ({
    kind,
    subject,
    key: JSON.stringify([kind, ...scope, subject]),
  });
  const own = wanted('work', loop.digest ? 'digest' : (job.items[0]?.id ?? ''), place.project, loop.name);
  if (level === 'report') return [own];
  const ofItem = ({ id, subject }: Item): ClaimRequest[] => {
    if (subject?.number) return [wanted('item', `#${subject.number}`, place.remote)];
    // One fix covers everything that fails on a branch, so two runs must not work on its failures at the same time.
    if (subject?.workflows && loop.edits) return [wanted('item', `CI on ${subject.workflows.branch}`, place.remote)];
    return loop.source ? [wanted('item', id, place.remote, loop.source)] : [];
  };
  const changesBranch = loop.edits && !usesOwnBranch(loop.permits);
  return [
    own,
    ...(changesBranch && job.branch ? [wanted('branch', job.branch, place.remote)] : []),
    ...(loop.digest ? [] : job.items.flatMap(ofItem)),
  ];
}

export function fireClaim(project: string, loop: string): ClaimRequest {
  return { kind: 'fire', subject: loop, key: JSON.stringify(['fire', project, loop]) };
}

/** A message that says who holds one of the `wanted` claims, or undefined if all of them are free. */
export function findClaimConflict(wanted: readonly ClaimRequest[], live: readonly Claim[]): string | undefined {
  const held = live.find((claim) => wanted.some(({ key }) => key === claim.key));
  if (!held) return undefined;
  if (held.kind === 'fire') return `The loop ${held.loop} is still running from an earlier fire.`;
  const what = held.kind === 'branch' ? `The branch ${oneLine(held.subject, 100)}` : 'The item';
  return `${what} is claimed by the loop ${held.loop}${held.run ? `, in run ${held.run}` : ''}.`;
}

/** Why a loop's settings do not let it touch a branch, or undefined if they do. */
export function branchRefusal({ branches }: Loop, branch: string | undefined): string | undefined {
  if (branch === undefined) return undefined;
  if (!isBranchName(branch)) return `"${oneLine(branch, 100)}" is not the name of a branch.`;
  const last = branches?.findLast((glob) => matchesName(glob.replace(/^!/, ''), branch));
  if (!branches || (last !== undefined && !last.startsWith('!'))) return undefined;
  return `The branch ${branch} is not among the loop’s branches: ${branches.join(', ')}.`;
}

/** Whether `holder`, while it has work open, keeps `loop` from starting. */
export function holdsBack(holder: Loop, loop: Loop): boolean {
  return holder.priority < loop.priority && (holder.hold === true || (holder.hold || []).includes(loop.name));
}

export interface AdmissionFacts {
  now: number;
  project: string;
  all: PauseSwitch;
  state: LoopState;
  /** The loops that may keep this loop from starting. */
  holders: { loop: Loop; state: LoopState; unfinished: number }[];
  live: Claim[];
  spent: LoopAndTotal<Spent>;
  /** The number of results that wait for a person. */
  waiting: LoopAndTotal<number>;
}

/**
 * `full`: the job only has to wait for a run to end. The cause `claim` applies to one job, and the other causes to all
 * of the loop's jobs.
 */
export type Admission = 'admitted' | 'full' | { skip: string; cause: 'claim' | 'loop' | 'daily' };

export function admit(
  loop: Loop,
  level: Level,
  shared: SharedLoopSettings,
  wanted: readonly ClaimRequest[],
  situation: AdmissionFacts,
): Admission {
  const { now, all, state, live, project } = situation;
  const working = live.filter((claim) => claim.kind === 'work' && claim.project === project);
  const halt = whyHalted(loop, state, all, now);
  if (halt) return { skip: halt, cause: 'loop' };
  if (levelOf(loop, state) !== level) return { skip: 'The loop’s level has just changed.', cause: 'loop' };
  const conflict = findClaimConflict(wanted, live);
  if (conflict) return { skip: conflict, cause: 'claim' };
  const hold = level !== 'report' && (heldBy(situation) ?? reviewBacklog(loop, shared, situation.waiting));
  if (hold) return { skip: hold, cause: 'loop' };

  // A run that is admitted and not yet created is not in the ledger.
  const starting = working.filter(({ run }) => run === undefined);
  const counted = (spent: Spent, more: readonly Claim[]): Spent => ({ ...spent, runs: spent.runs + more.length });
  const spent = {
    loop: counted(
      situation.spent.loop,
      starting.filter((claim) => claim.loop === loop.name),
    ),
    all: counted(situation.spent.all, starting),
  };
  const overspent = dailyRefusal(loop.name, { loop: loop.daily, all: shared.daily }, spent, 'run');
  if (overspent) return { skip: overspent, cause: 'daily' };
  // A run of the fleet goes on after the fire that started it, so it must be counted against `concurrency` here.
  const outliving = working.filter((claim) => claim.bound && claim.loop === loop.name);
  if (isFull(working, project, shared.maxRuns) || outliving.length >= loop.concurrency) return 'full';
  return 'admitted';
}

/** A message that names the loop whose open work keeps this loop waiting, or undefined if there is none. */
export function heldBy({ holders, all, now }: Pick<AdmissionFacts, 'holders' | 'all' | 'now'>): string | undefined {
  const holder = holders.find(({ loop, state, unfinished }) => {
    if (levelOf(loop, state) === 'report' || whyHalted(loop, state, all, now)) return false;
    const openWork = loop.source ? (state.open ?? 0) : unfinished;
    return openWork > 0;
  });
  return holder && `It is held while the loop ${holder.loop.name} has work open.`;
}

function reviewBacklog(loop: Loop, shared: SharedLoopSettings, waiting: LoopAndTotal<number>): string | undefined {
  const limits = { loop: loop.maxWaiting, all: shared.maxWaiting };
  const whose = (['loop', 'all'] as const).find((scope) => waiting[scope] >= limits[scope]);
  if (!whose) return undefined;
  const results = `${count(waiting[whose], 'result')} of ${whose === 'loop' ? loop.name : 'all loops'}`;
  return `${results} ${waiting[whose] === 1 ? 'is' : 'are'} waiting for review, which is the limit (maxWaiting).`;
}

/** Whether a project has as many runs going at once as `maxRuns` allows. */
export function isFull(live: readonly Claim[], project: string, maxRuns: number): boolean {
  return live.filter((claim) => claim.kind === 'work' && claim.project === project).length >= maxRuns;
}
