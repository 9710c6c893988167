// Sentences that any ending adds about its branch: work that is not on the branch, and work that is worse than the
// base.

import { assess } from '../checks/assessment.ts';
import { compareScores } from '../checks/score.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { Ending } from '../journal/ending.ts';
import { bestOf, resultsOf, scoreContextOf, unrankedEdits } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { workInSubmodules } from '../proof/escalation.ts';
import { heldBackNote } from '../proof/held-back.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import { passingCandidates } from './subruns/pick-winner.ts';
import { bestHasFeatures, featureQuestions, startUpOf } from './subruns/plan.ts';

export function withEndingNotes(state: RunState, ending: Ending): Ending {
  const offered = state.work.checkpoints.findLast(({ commit }) => commit === ending.approval?.commit) ?? bestOf(state);
  const more = [
    heldBackNote(state, ending.approval?.commit === bestOf(state).commit),
    workInSubmodules(state, true)?.reason,
    worseThanBaseNote(state),
    refusedFeaturesNote(state),
    startUpNote(state, ending),
    unreviewedRevisionNote(state, ending),
    unchosenCandidateNote(state),
    unrankedEditsNote(state),
    ...featureQuestions(state).slice(0, 5),
    ...state.work.checkpoints.flatMap((each, at) =>
      each.by === 'person' && each.cause === 'turn' ? [droppedEditsNote(each), lostEditsNote(state, at, offered)] : [],
    ),
  ].filter((text) => text !== undefined && !ending.reason.includes(text));
  return more.length > 0 ? { ...ending, reason: [ending.reason, ...more].join(' ') } : ending;
}

/** Passed features are delivered however they rank, since the goal's checks may need the rest of the plan to pass. */
function worseThanBaseNote(state: RunState): string | undefined {
  const base = state.work.checkpoints[0]?.judgement;
  const best = bestOf(state);
  if (!state.subruns.plan || !base || best.changes.length === 0) return undefined;
  if (!best.judgement)
    return 'The goal’s own checks have not run on the features’ work, which may be worse than the base.';
  return compareScores(best.judgement.score, base.score) > 0
    ? `By the goal’s own checks the branch is worse than the base: ${count(best.judgement.failing, 'failure')}, where the base had ${base.failing}.`
    : undefined;
}

function refusedFeaturesNote(state: RunState): string | undefined {
  const refusal = state.work.checkpoints.findLast(({ by }) => by === 'features')?.judgement?.refusal;
  return refusal && !bestHasFeatures(state) ? `The features’ work is not on the branch. ${refusal.reason}` : undefined;
}

/** Explains why checks may pass in the agent's worktree and fail for pawl. */
function startUpNote(state: RunState, { outcome, budget }: Ending): string | undefined {
  const stuck = (outcome === 'stalled' || budget === 'turns') && startUpOf(state) !== undefined;
  return stuck
    ? 'What the plan’s start-up script writes is not on the branch, and the goal’s checks run without it.'
    : undefined;
}

function unreviewedRevisionNote({ spec, steering }: RunState, { outcome }: Ending): string | undefined {
  return outcome === 'met' && steering.revision?.green && spec.goal.verifier === null
    ? 'The checks passed before the revision too, and no verifier has compared the work with what you asked.'
    : undefined;
}

function unchosenCandidateNote(state: RunState): string | undefined {
  const [passed] = state.subruns.adopted === 0 ? passingCandidates(state) : [];
  return (
    passed && `Candidate ${passed.number} had passed, and is not on the branch. For its work: pawl apply ${passed.id}`
  );
}

function unrankedEditsNote(state: RunState): string | undefined {
  const edits = unrankedEdits(state);
  const results = edits && resultsOf(state, edits);
  return results && assess(scoreContextOf(state, edits), results).green
    ? 'The checks pass on a person’s edits, and the rest of their proof has not run.'
    : undefined;
}

function droppedEditsNote({ whole, commit, dropped }: Checkpoint): string | undefined {
  const paths = formatList([...dropped.outOfScope, ...dropped.leftovers]);
  return (
    whole &&
    `A person’s edits to ${paths} are not on the branch, being outside the scope or written by the checks or an editor (git diff ${commit.slice(0, 12)} ${whole.slice(0, 12)} has them).`
  );
}

/** Names the files in which a person's edits were undone. An agent's further edits to them do not count as a loss. */
function lostEditsNote(state: RunState, at: number, offered: Checkpoint): string | undefined {
  const { checkpoints } = state.work;
  const [before, theirs] = checkpoints.slice(at - 1) as [Checkpoint, Checkpoint];
  const entry = ({ changes }: Checkpoint, file: string): string | undefined =>
    changes.find(({ path }) => path === file)?.entry;
  const rewinds = checkpoints.slice(at).filter(({ cause }) => cause === 'rollback' || cause === 'restore');
  const wentBack = (later: Checkpoint, file: string): boolean =>
    checkpoints.findIndex(({ tree }) => tree === later.tree) < at || entry(later, file) === entry(before, file);
  const lost = theirs.touched.filter(
    (file) =>
      entry(offered, file) !== entry(theirs, file) && [...rewinds, offered].some((each) => wentBack(each, file)),
  );
  return lost.length > 0
    ? `A person’s edits to ${formatList(lost)} are not on the branch (git diff ${before.commit.slice(0, 12)} ${theirs.commit.slice(0, 12)} has them).`
    : undefined;
}
