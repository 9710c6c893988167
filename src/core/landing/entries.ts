// Which runs may land, and what became of them.

import type { LandingEntry } from '../journal/landing.ts';
import type { SentWork } from '../journal/rebase.ts';
import { kindOf } from '../journal/run-kind.ts';
import { endingOf } from '../journal/selectors.ts';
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

/** The records of work that may be on a branch, the latest first. A person may also have merged the run's own commit. */
export function possiblySent(run: RunState, work: string): Pick<SentWork, 'work' | 'commit'>[] {
  const { base } = run.spec.origin;
  const recorded = run.delivery.sent.filter((sent) => sent.base === base).reverse();
  const { revision } = run.steering;
  const revised = revision?.base === base ? revision.metCommit : undefined;
  return [{ work, commit: work }, ...recorded, ...(revised ? [{ work: revised, commit: revised }] : [])];
}
