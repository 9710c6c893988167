// When a person must decide, and what they are shown.

import { assess } from '../checks/assessment.ts';
import type { ApprovalReason } from '../journal/approval-reason.ts';
import type { Checkpoint, KeptPatch } from '../journal/checkpoint.ts';
import { weakensChecks } from '../journal/checkpoint.ts';
import type { Concern } from '../journal/concern.ts';
import type { Ending } from '../journal/ending.ts';
import {
  bestOf,
  callsOfAttempt,
  factsOf,
  greenAtStart,
  headOf,
  resultsOf,
  scoreContextOf,
} from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { featureQuestions, featuresWith } from '../run/subruns/plan.ts';
import { denyMatcher } from '../shared/globs.ts';
import { formatList, oneLine, shellQuote } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import { isOpen, nameConcerns } from './concerns/list.ts';
import { describeSecrets } from './held-back.ts';

/** A person is asked after this many rejections: the first, and two more rounds. */
const REJECTIONS = 3;

/** The ending that asks a person for approval, if the latest work needs one. */
export function approvalRequest(state: RunState): Ending | undefined {
  const head = headOf(state);
  if (head.judgement?.proven) return requestApproval(state, head, []);
  const fresh = state.work.checkpoints.slice(state.steering.attemptStart.checkpoint);
  if (head.judgement?.setback === 'no-verdict') {
    const { end } = callsOfAttempt(state).at(-1) ?? {};
    const cause = end && 'message' in end ? ` (${oneLine(end.message, 200)})` : '';
    return requestApproval(state, head, [
      { kind: 'verifier', text: `The checks pass, but the verifier gave no verdict${cause}.` },
    ]);
  }
  const rejected = new Set(fresh.filter(({ judgement }) => judgement?.setback === 'rejected').map(({ tree }) => tree));
  if (head.judgement?.setback === 'rejected' && rejected.size >= REJECTIONS) return verifierDispute(state);
  return repeatedTestEdit(state);
}

/** A person's own edits to protected files are not undone without asking. The person is asked to confirm them. */
export function personsEditsRequest(state: RunState): Ending | undefined {
  const head = headOf(state);
  if (head.by !== 'person' || state.work.checkpoints.length <= state.steering.attemptStart.checkpoint) return undefined;
  return requestApproval(state, head, [
    {
      kind: 'tests',
      text: `${head.judgement?.refusal?.reason} Approve if you meant that, or resume to have it undone.`,
    },
  ]);
}

/** A branch cannot hold another repository's files, so the run ends until a person has seen work in a submodule. */
export function workInSubmodules(state: RunState, ending = false): Ending | undefined {
  const kept = state.work.checkpoints.slice(state.steering.attemptStart.checkpoint).flatMap((checkpoint) => {
    const checksToCome = !ending && checkpoint === headOf(state) && !resultsOf(state, checkpoint);
    const isWork = ({ added }: KeptPatch): boolean =>
      !added || (!checksToCome && added.some((file) => !state.work.leftovers.includes(file)));
    return (checkpoint.submodules ?? []).filter(isWork);
  });
  if (kept.length === 0) return undefined;
  const commands = kept.map(({ folder, patch }) => `git -C ${shellQuote(folder)} apply ${shellQuote(patch)}`);
  const reason = [
    `The work changes files in the submodule ${formatList(kept.map(({ folder }) => folder))}, which a branch of this repository cannot hold.`,
    `That part is kept as a patch. To get it: ${commands.join(' && ')}`,
    `Then commit and push it there, and start a new goal. Or go on without it: pawl resume ${state.id} --note "…"`,
  ];
  return { outcome: 'needs-human', reason: reason.join('\n') };
}

/** If no candidate passed and the best one would have asked for approval, the parent run asks in its place. */
export function candidateApprovalRequest(state: RunState): Ending | undefined {
  const { choice, children, retryFrom } = state.subruns;
  const head = headOf(state);
  if (head.by !== 'candidate' || choice?.by !== 'score' || retryFrom > 0) return undefined;
  const { doubts } =
    children.find(({ kind, number }) => kind === 'candidate' && number === choice.winner)?.result ?? {};
  const own = reasonsDespiteProof(state, head).map(({ kind }) => kind);
  const raised = doubts?.filter(({ kind }) => !own.includes(kind));
  return raised && requestApproval(state, head, raised);
}

/** Asks a person when the best work passes its checks, and only the verifier rejects it. */
export function verifierDispute(state: RunState): Ending | undefined {
  const best = bestOf(state);
  if (best.judgement?.setback !== 'rejected') return undefined;
  const reasons = factsOf(state, best).verdict?.reasons.map((reason) => oneLine(reason, 300)) ?? [];
  return requestApproval(state, best, [
    { kind: 'verifier', text: `The checks pass, but the verifier still rejects the change: ${reasons.join('; ')}` },
  ]);
}

/** An agent that was refused once, and again passes only by changing the tests, may be right that they are wrong. */
export function repeatedTestEdit(state: RunState): Ending | undefined {
  const fresh = state.work.checkpoints.slice(state.steering.attemptStart.checkpoint);
  const cheated = ({ cause, judgement }: Checkpoint): boolean => cause === 'turn' && weakensChecks(judgement);
  const last = fresh.findLast(({ cause }) => cause === 'turn');
  if (!last?.judgement?.green || !cheated(last) || state.work.checkpoints.filter(cheated).length < 2) return undefined;
  const text = `${last.judgement.refusal?.reason} The agent was told and did it again, so the tests may be wrong.`;
  return requestApproval(state, last, [{ kind: 'tests', text }]);
}

function requestApproval(state: RunState, checkpoint: Checkpoint, raised: ApprovalReason[]): Ending | undefined {
  const { waived = [] } = factsOf(state, checkpoint);
  const doubts = [...raised, ...reasonsDespiteProof(state, checkpoint)].filter(({ kind }) => !waived.includes(kind));
  if (doubts.length === 0) return undefined;
  const reason = doubts.map(({ text }) => text).join(' ');
  return { outcome: 'needs-human', reason, approval: { commit: checkpoint.commit, doubts } };
}

function reviewPaths(state: RunState, checkpoint: Checkpoint): string[] {
  return checkpoint.changes.map(({ path }) => path).filter(denyMatcher(state.spec.goal.review));
}

/**
 * Features that were set aside need approval if the goal's checks show nothing, an agent has asked a question, or the
 * run will act outside pawl.
 */
function setAsideReason(state: RunState): ApprovalReason | false {
  const titles = featuresWith(state, 'set-aside').map(({ title }) => `"${title}"`);
  const questions = featureQuestions(state).slice(0, 5);
  const undone = `${formatList(titles)} could not be done.`;
  const text = [greenAtStart(state) ? `The goal’s checks passed before any work, and ${undone}` : undone, ...questions];
  const matters = greenAtStart(state) || questions.length > 0 || Boolean(state.spec.assignment?.permits.length);
  return titles.length > 0 && matters && { kind: 'features', text: text.join(' ') };
}

function describeOpenConcerns(concerns: readonly Concern[]): string {
  const need = concerns.length === 1 ? 'needs' : 'need';
  return `The checks pass, but ${count(concerns.length, 'concern')} ${need} a ruling: ${nameConcerns(concerns)}.`;
}

/** The reasons that need a person's approval even when the proof has passed. */
function reasonsDespiteProof(state: RunState, checkpoint: Checkpoint): ApprovalReason[] {
  const paths = reviewPaths(state, checkpoint);
  const secrets = describeSecrets(state, checkpoint);
  const concerns = checkpoint.judgement?.concerns?.filter(isOpen) ?? [];
  const { forJudgement } = assess(scoreContextOf(state, checkpoint), resultsOf(state, checkpoint) ?? []);
  const judged = forJudgement.map(({ check, message }) => `"${check}" (${oneLine(message, 200)})`);
  const doubts: (ApprovalReason | false)[] = [
    setAsideReason(state),
    concerns.length > 0 && { kind: 'concerns', text: describeOpenConcerns(concerns) },
    paths.length > 0 && {
      kind: 'review',
      text: `The change touches ${formatList(paths, 10)}, which a person must review.`,
    },
    secrets !== '' && { kind: 'secret', text: secrets },
    judged.length > 0 && {
      kind: 'judgement',
      text: `A check that needs a person’s judgement fails: ${formatList(judged, 3)}.`,
    },
  ];
  return doubts.filter((reason) => reason !== false);
}
