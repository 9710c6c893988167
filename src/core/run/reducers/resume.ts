// What a resume or an approval means. Several parts of the state change with each.

import { passes } from '../../checks/result.ts';
import type { ApprovalReason } from '../../journal/approval-reason.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { RunEvent } from '../../journal/events.ts';
import type { TreeFacts } from '../../journal/facts.ts';
import { endingOf, factsOf, headOf } from '../../journal/selectors.ts';
import type { RunState, WorkState } from '../../journal/state.ts';
import { GATES } from '../../proof/gates/index.ts';
import { allowMatcher } from '../../shared/globs.ts';

/**
 * - `continue`: after a crash or a stop, the run goes on exactly where it was.
 * - `new-baseline`: the checks could not run and no agent was called, so the run starts over.
 * - `new-attempt`: the run had given up. Its earlier turns no longer count toward giving up again.
 */
export function resumeKind(state: RunState): 'continue' | 'new-baseline' | 'new-attempt' {
  const ending = endingOf(state);
  if (!ending || ending.outcome === 'stopped') return 'continue';
  return ending.outcome === 'check-broken' && state.agents.calls.length === 0 ? 'new-baseline' : 'new-attempt';
}

export function withoutBaseline(state: RunState): Partial<WorkState> {
  return { baseline: undefined, diagnosed: false, facts: {}, checkpoints: [unranked(headOf(state))] };
}

export function workAfterResume(
  state: RunState,
  { budget, note }: Extract<RunEvent, { type: 'resumed' }>,
): Partial<WorkState> {
  const kind = resumeKind(state);
  if (kind === 'continue') return {};
  if (kind === 'new-baseline') return withoutBaseline(state);

  const head = headOf(state);
  const { checkpoints, facts } = state.work;
  const { setback, refusal } = head.judgement ?? {};
  const sizeBudgetChanged = budget.files !== undefined || budget.lines !== undefined;
  const rankAgain = (setback === 'no-verdict' && !note) || (refusal?.kind === 'size' && sizeBudgetChanged);
  return {
    facts: Object.fromEntries(Object.entries(facts).map(([tree, known]) => [tree, withFailuresExpired(known)])),
    checkpoints: rankAgain ? checkpoints.with(-1, unranked(head)) : checkpoints,
  };
}

/**
 * Brings back the latest turn if it edited a file which is no longer protected. What was concluded from the protected
 * files is forgotten for every tree, and the checks' own results stay.
 */
export function workAfterUnprotect({ checkpoints, facts }: WorkState, globs: readonly string[]): Partial<WorkState> {
  if (globs.length === 0) return {};
  const isLifted = allowMatcher(globs);
  const turn = checkpoints.findLast(({ cause }) => cause === 'turn');
  const forgotten = { reading: undefined, oldTests: undefined, neededAids: undefined, verdict: undefined };
  if (!turn?.changes.some(({ path }) => isLifted(path))) return {};
  return {
    unprotected: { commit: turn.commit, tree: turn.tree },
    facts: Object.fromEntries(Object.entries(facts).map(([tree, known]) => [tree, { ...known, ...forgotten }])),
  };
}

/** A revision adds to the goal, so no earlier work counts as proven, and no earlier verdict holds. */
export function withoutProof(work: WorkState): WorkState {
  const unproven = ({ judgement, ...checkpoint }: Checkpoint): Checkpoint => ({
    ...checkpoint,
    judgement: judgement && { ...judgement, proven: false },
  });
  const unverified = ({ waived, verdict: _, ...facts }: TreeFacts): TreeFacts => ({
    ...facts,
    waived: waived?.filter((kind) => kind !== 'verifier'),
  });
  return {
    ...work,
    checkpoints: work.checkpoints.map(unproven),
    facts: Object.fromEntries(Object.entries(work.facts).map(([tree, facts]) => [tree, unverified(facts)])),
  };
}

type Approved = { of: 'plan' } | { of: 'work'; checkpoint: Checkpoint; reasons: ApprovalReason[] };

/** What an approval of `commit` accepts. Undefined if the run is not waiting for one of that commit. */
export function approvalOf(state: RunState, commit: string): Approved | undefined {
  const approval = endingOf(state)?.approval;
  const checkpoint = state.work.checkpoints.findLast((candidate) => candidate.commit === commit);
  if (!checkpoint || approval?.commit !== commit) return undefined;
  if (approval.doubts.some(({ kind }) => kind === 'plan')) return { of: 'plan' };
  return { of: 'work', checkpoint, reasons: approval.doubts };
}

/** Puts the approved checkpoint back on top. The reasons that the person was shown are waived for its tree alone. */
export function workAfterApproval(state: RunState, commit: string): Partial<WorkState> {
  const approved = approvalOf(state, commit);
  if (approved?.of !== 'work') return {};
  const { checkpoint, reasons } = approved;
  const facts = factsOf(state, checkpoint);
  const waived = [...(facts.waived ?? []), ...reasons.map(({ kind }) => kind)];
  return {
    facts: { ...state.work.facts, [checkpoint.tree]: { ...facts, waived, stale: false } },
    checkpoints: [...state.work.checkpoints, { ...unranked(checkpoint), cause: 'approval', touched: [] }],
  };
}

function unranked(checkpoint: Checkpoint): Checkpoint {
  return { ...checkpoint, judgement: undefined };
}

/** The person may have fixed something outside the tree, so whatever failed is tried again. */
function withFailuresExpired(facts: TreeFacts): TreeFacts {
  const stale = !(facts.clean ?? facts.worktree ?? []).every(passes);
  return Object.assign({ ...facts, stale }, ...GATES.map((gate) => gate.afterResume?.(facts)));
}
