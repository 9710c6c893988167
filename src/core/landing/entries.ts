// Which runs may land, and what became of them.

import type { LandingEntry } from '../journal/landing.ts';
import type { SentWork } from '../journal/rebase.ts';
import { kindOf, onlyJudges } from '../journal/run-kind.ts';
import { bestOf, endingOf, openStep } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';

/** A run goes back to its agent at most so often in one landing. */
const MOST_RETURNS = 3;

export interface LandingResult {
  /** The id of the landing's own run, for `pawl show`. */
  id: string;
  branch: string;
  landed: { id: string; commit: string }[];
  failed: { id: string; reason: string }[];
}

export function landingResult({ id, spec, landing }: RunState): LandingResult {
  return {
    id,
    branch: spec.landing?.branch ?? '',
    landed: landing.entries.flatMap(({ id, result }) =>
      result && 'commit' in result ? { id, commit: result.commit } : [],
    ),
    failed: landing.entries.flatMap(({ id, result }) =>
      result && 'reason' in result ? { id, reason: result.reason } : [],
    ),
  };
}

export function waitingEntries(state: RunState): LandingEntry[] {
  return state.landing.entries.filter(({ result }) => !result);
}

/** Whether a landing began to put the run's work on a newer commit, and the run has not ended since. */
export function isBeingRebased(run: RunState): boolean {
  return run.rebase.current?.by === 'landing' && !endingOf(run);
}

/** Why a run's work cannot leave it for a branch or a pull request. Undefined if it can. */
export function whyNotDeliverable(run: RunState): string | undefined {
  const { id, spec } = run;
  const ending = endingOf(run);
  if (spec.parent) return `It is part of run ${spec.parent.run}.`;
  if (onlyJudges(spec)) return 'It only judged work that is in your repository already.';
  if (!kindOf(spec).editsCode) return 'It changes no code.';
  if (!ending) return `It has not ended. To wait for it: pawl wait ${id}`;
  if (ending.outcome === 'needs-human') return `It waits for you. ${ending.reason} To see it: pawl show ${id}`;
  if (ending.outcome === 'already-met') return 'It has no change.';
  if (ending.outcome !== 'met')
    return `It ended as ${ending.outcome}, and only met work lands. To see why: pawl show ${id}`;
  if (run.delivery.opinion === 'rejected') return 'A person rejected it.';
  return spec.assignment?.rebase ? 'Its work is a rebase of another branch.' : undefined;
}

/** Why an entry gets no further try from its agent, if it gets none. */
export function whyNotSentBack(
  { sentBack }: LandingEntry,
  tip: string,
  why: LandingEntry['sentBack'][number]['why'],
): string | undefined {
  if (sentBack.some((earlier) => earlier.tip === tip && earlier.why === why))
    return 'It has been back to its run for that.';
  return sentBack.length >= MOST_RETURNS ? `It has been back to its run ${MOST_RETURNS} times.` : undefined;
}

/** The run's work on this base that pawl has sent or applied, or that a person may have merged. The latest is first. */
export function earlierWork(run: RunState): Pick<SentWork, 'work' | 'commit'>[] {
  const { base, fixes } = run.spec.origin;
  const { revision } = run.steering;
  const { sent, applied } = run.delivery;
  const commits = run.work.checkpoints.map(({ commit }) => commit);
  const own = [applied, revision?.metCommit].flatMap((work) =>
    work && commits.includes(work) ? { work, commit: work } : [],
  );
  const recorded = sent.filter((each) => each.base === base).reverse();
  const given = fixes ? [{ work: base, commit: base }] : [];
  return [...recorded, ...own, ...given].sort((a, b) => commits.indexOf(b.work) - commits.indexOf(a.work));
}

/** What is still to land after `from`: each earlier work whose revision became a commit of its own, and then the latest. */
export function stagesAfter(run: RunState, from: string | undefined): string[] {
  const { base } = run.spec.origin;
  const sent = run.steering.revision?.isFollowUp ? run.delivery.sent.filter((each) => each.base === base) : [];
  const latest = bestOf(run).commit;
  const commits = run.work.checkpoints.map(({ commit }) => commit);
  const isToCome = (work: string): boolean => work !== latest && commits.indexOf(work) > commits.indexOf(from ?? '');
  return [...new Set(sent.map(({ work }) => work).filter(isToCome)), latest];
}

export interface QueuedRun {
  id: string;
  status: 'waiting' | 'checking' | 'with-agent' | 'landed' | 'set-aside';
}

/** Where each run of a landing stands. */
export function queueOf(state: RunState): QueuedRun[] {
  const { entries, round } = state.landing;
  const step = openStep(state);
  const statusOf = ({ id, result }: LandingEntry): QueuedRun['status'] => {
    if (result) return 'commit' in result ? 'landed' : 'set-aside';
    if (step?.kind === 'send-back' && step.run === id) return 'with-agent';
    return step && round?.links.some((link) => link.id === id) ? 'checking' : 'waiting';
  };
  return entries.map((entry) => ({ id: entry.id, status: statusOf(entry) }));
}
