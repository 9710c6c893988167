// What a person's command does to a run that exists: the events to record, or why it is refused.

import { hasActed } from '../actions/flow.ts';
import { findFollowedPull } from '../forge/follow-pr.ts';
import type { Budget } from '../goal/goal.ts';
import type { Ending, EndingCause } from '../journal/ending.ts';
import type { RunEvent } from '../journal/events.ts';
import type { Rebase } from '../journal/rebase.ts';
import type { DecisionKind, LineComment } from '../journal/review.ts';
import { onlyJudges } from '../journal/run-kind.ts';
import { awaitsWork, bestOf, endingOf, isHeldByPerson, isQueued } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { isBeingRebased, whyNotDeliverable } from '../landing/entries.ts';
import type { CommandErrorCode } from '../shared/errors.ts';
import { InputError } from '../shared/errors.ts';
import { oneLine } from '../shared/text.ts';
import { commitsToReview } from '../views/review.ts';
import {
  awaitsPerson,
  endedUnmet,
  isFinished,
  isLoopResult,
  isOvertaken,
  isResult,
  mayRetryPush,
} from './command-conditions.ts';
import type { Revision } from './revise.ts';
import { budgetAfterRevision, whyNotRevisable } from './revise.ts';
import { readPlan } from './subruns/plan.ts';

export type RunCommand =
  /** `byLoop` is for a loop that continues its own run after a crash or a shutdown. */
  | { kind: 'resume'; budget: Partial<Budget>; note?: string; env?: string[]; unprotect?: string[]; byLoop?: boolean }
  | { kind: 'approve' }
  | ({ kind: 'revise' } & Revision)
  | { kind: 'open-pr'; branch: string; upstream?: string }
  /** A landing sends the run back. Without `rebase`, the run goes on with one that was interrupted. */
  | { kind: 'rebase'; rebase?: Rebase; work?: string }
  | { kind: 'reject'; reason?: string }
  | { kind: 'stop'; reason: string; cause?: EndingCause }
  /** pawl itself ends a run that no process is driving. */
  | { kind: 'close'; ending: Ending }
  | { kind: 'note'; text: string; byAgent: boolean }
  | { kind: 'edit-plan'; plan: unknown };

/** What may come with any command. */
export interface CommandContext {
  /** The `updatedAt` of the run as the person was shown it. */
  seen?: string;
  /** The name of the token that sent it. */
  by?: string;
  /** The comments that its text passes on. */
  comments?: LineComment[];
}

export interface CommandEffect {
  events: RunEvent[];
  /** Whether the run has steps to take after these events. */
  continues: boolean;
}

const NO_EFFECT: CommandEffect = { events: [], continues: false };

/** Throws an `InputError`, whose code names the reason, for a command that the run's state does not allow. */
export function decideCommand(state: RunState, command: RunCommand, context: CommandContext = {}): CommandEffect {
  const { seen, by, comments = [] } = context;
  requireSeen(state, seen, command.kind === 'approve' ? 'is approved' : 'was done');
  requireOwnCommits(state, comments);
  const { events, continues } = effectOf(state, command);
  if (events.length === 0) return { events, continues };
  const review: RunEvent[] = comments.length > 0 ? [{ type: 'reviewed', comments }] : [];
  const { kind } = command;
  const isPersons = kind !== 'close' && kind !== 'rebase' && kind !== 'edit-plan';
  return { events: [...(isPersons ? signature(by, kind) : []), ...review, ...events], continues };
}

export function requireSeen(state: RunState, seen: string | undefined, verb = 'was done'): void {
  if (seen !== undefined && Date.parse(seen) !== state.time.updatedAt)
    refuse('run-changed', `Run ${state.id} has changed since you saw it, so nothing ${verb}. Look at it again.`);
}

export function signature(by: string | undefined, what: DecisionKind): RunEvent[] {
  return by === undefined ? [] : [{ type: 'decided', what, by }];
}

function requireOwnCommits(state: RunState, comments: readonly LineComment[]): void {
  const known = commitsToReview(state);
  const stray = comments.find(({ commit }) => !known.includes(commit));
  if (stray)
    throw new InputError(
      `The comment on ${oneLine(stray.path, 200)} is about a commit that is not of run ${state.id}.`,
    );
}

function effectOf(state: RunState, command: RunCommand): CommandEffect {
  switch (command.kind) {
    case 'resume':
      return resume(state, command);
    case 'approve':
      return approve(state);
    case 'revise':
      return revise(state, command);
    case 'open-pr':
      return openPull(state, command);
    case 'rebase':
      return rebase(state, command);
    case 'reject':
      return reject(state, command.reason);
    case 'stop':
      return stop(state, command.reason, command.cause);
    case 'close':
      return close(state, command.ending);
    case 'note':
      return note(state, command.text, command.byAgent);
    case 'edit-plan':
      return editPlan(state, command.plan);
  }
}

function resume(state: RunState, command: Extract<RunCommand, { kind: 'resume' }>): CommandEffect {
  const { id } = state;
  const { budget, note, env, unprotect, byLoop } = command;
  if (!byLoop) requireTopLevel(state);
  if (state.spec.landing)
    refuse(
      'run-finished',
      `Run ${id} is a landing. To land what it has not: pawl land ${state.spec.landing.runs.map((run) => run.id).join(' ')}`,
    );
  if (onlyJudges(state.spec) && note) refuse('no-builder', whyNoNote(state));
  if (isFinished(state)) {
    if (!note) return NO_EFFECT;
    refuse(
      'run-finished',
      `Run ${id} has met its goal, so no agent would read the note. To ask for more: pawl revise ${id} "…"`,
    );
  }
  if (isOvertaken(state) && (note || !mayRetryPush(state))) {
    const { loop } = state.spec.assignment ?? {};
    const way = loop ? `To build it again: pawl fire ${loop.name}` : `To get its work: pawl apply ${id}`;
    refuse('actions-begun', `The branch of run ${id} has moved, and no further turn would help. ${way}`);
  }
  if ((note || unprotect) && hasActed(state))
    refuse('actions-begun', `Run ${id} has begun its actions, so its work can no longer change. Approve or reject it.`);
  return { events: [{ type: 'resumed', budget, note, env, unprotect }], continues: true };
}

function revise(state: RunState, { text, budget, env, unprotect }: Revision): CommandEffect {
  requireTopLevel(state);
  const obstacle = whyNotRevisable(state);
  if (obstacle) refuse('not-revisable', `Run ${state.id} cannot be revised. ${obstacle}`);
  const totals = budgetAfterRevision(state, budget);
  return { events: [{ type: 'resumed', budget: totals, note: text, env, unprotect, revises: true }], continues: true };
}

function openPull(state: RunState, { branch, upstream }: Extract<RunCommand, { kind: 'open-pr' }>): CommandEffect {
  if (findFollowedPull(state)) return NO_EFFECT;
  requireDeliverable(state);
  return { events: [{ type: 'pull-requested', branch, ...(upstream && { upstream }) }], continues: true };
}

function rebase(state: RunState, { rebase: wanted, work }: Extract<RunCommand, { kind: 'rebase' }>): CommandEffect {
  if (!wanted)
    return isBeingRebased(state) ? { events: [{ type: 'resumed', budget: {} }], continues: true } : NO_EFFECT;
  requireDeliverable(state);
  if (bestOf(state).commit !== work) refuse('run-changed', `Run ${state.id} was revised while it waited to land.`);
  return { events: [{ type: 'rebased', rebase: wanted }], continues: true };
}

export function requireDeliverable(state: RunState): void {
  const obstacle = whyNotDeliverable(state);
  if (obstacle) refuse('not-met', `Run ${state.id} has no work to deliver. ${obstacle}`);
}

/** Accepts the commit that waits, and the rest of the proof still runs. A loop's finished result is only marked. */
function approve(state: RunState): CommandEffect {
  const { id } = state;
  requireTopLevel(state);
  if (isLoopResult(state)) return { events: [{ type: 'accepted' }], continues: false };
  const approval = endingOf(state)?.approval;
  if (!approval) refuse('nothing-to-approve', `Run ${id} has nothing to approve. ${whyNoApproval(state)}`);
  return { events: [{ type: 'approved', commit: approval.commit }], continues: true };
}

function whyNoApproval(state: RunState): string {
  const ending = endingOf(state);
  if (ending?.cause === 'stale') return ending.reason;
  if (ending?.outcome === 'needs-human') return `It needs an answer: pawl resume ${state.id} --note "…"`;
  return describeIdle(state);
}

function reject(state: RunState, why: string | undefined): CommandEffect {
  const { id } = state;
  requireTopLevel(state);
  if (isHeldByPerson(state))
    refuse('handed-over', `A person has the worktree of run ${id}. To end it and keep their work: pawl stop ${id}`);
  const before = state.rebase.current?.before.ending;
  if (before && awaitsPerson(state)) {
    const dropped: RunEvent = { type: 'rebase-dropped', reason: 'A person rejected its rebase.' };
    return { events: [dropped, ended(state, before)], continues: false };
  }
  const rejected: RunEvent = { type: 'rejected', reason: why };
  if (awaitsPerson(state)) {
    const reason = why ? `A person rejected it: ${why}` : 'A person rejected it.';
    return { events: [rejected, ended(state, { outcome: 'stopped', reason })], continues: false };
  }
  if (!isResult(state) && !endedUnmet(state))
    refuse('not-waiting', `Run ${id} is not waiting for a person. ${describeIdle(state)}`);
  return { events: [rejected], continues: false };
}

function stop(state: RunState, reason: string, cause: EndingCause | undefined): CommandEffect {
  const request = { type: 'stop-requested', reason, cause } as const;
  switch (state.status.kind) {
    case 'queued':
    case 'running':
    case 'awaiting-work':
      return { events: [request], continues: true };
    case 'handed-over':
      // The resume gives the person's edits a checkpoint, as an agent's would get.
      return {
        events: [
          { type: 'resumed', budget: {} },
          { ...request, ...(!cause && { afterChecks: true }) },
        ],
        continues: true,
      };
    case 'ended':
      return NO_EFFECT;
  }
}

/** A run that a shutdown ended would be continued by its loop, so a person's stop must close it for good. */
export function mustCloseToStop(state: RunState, cause: EndingCause | undefined): boolean {
  return endingOf(state)?.cause === 'shutdown' && !cause;
}

/** A run that has not ended is stopped first, which saves the agent's work. The caller then follows with `closeNow`. */
function close(state: RunState, ending: Ending): CommandEffect {
  if (isHeldByPerson(state)) return NO_EFFECT;
  if (!endingOf(state))
    return { events: [{ type: 'stop-requested', reason: ending.reason, cause: 'shutdown' }], continues: true };
  return awaitsPerson(state) ? closeNow(state, ending) : NO_EFFECT;
}

/** Replaces whatever ending the run has. */
export function closeNow(state: RunState, ending: Ending): CommandEffect {
  return { events: [ended(state, ending)], continues: false };
}

function note(state: RunState, text: string, byAgent: boolean): CommandEffect {
  const { id } = state;
  if (onlyJudges(state.spec)) refuse('no-builder', whyNoNote(state));
  const ending = endingOf(state);
  if (ending) {
    const next = isFinished(state) ? '' : ` To resume it with the note: pawl resume ${id} --note "…"`;
    refuse('run-ended', `Run ${id} has ended, as ${ending.outcome}.${next}`);
  }
  return { events: [{ type: 'noted', text, byAgent }], continues: false };
}

function whyNoNote({ id, spec }: RunState): string {
  const way =
    spec.outside?.kind === 'check'
      ? 'To have an agent fix the change: pawl check --fix'
      : 'Say it in its conversation.';
  return `Run ${id} calls no builder, so nobody would read the note. ${way}`;
}

function editPlan(state: RunState, written: unknown): CommandEffect {
  if (!state.spec.goal.plan) refuse('no-plan', `Run ${state.id} has no plan. A goal gets one with --plan.`);
  if (isFinished(state)) refuse('run-finished', `Run ${state.id} has met its goal, so its plan is closed.`);
  const plan = readPlan(written);
  if ('error' in plan) throw new InputError(`The plan is left as it was. ${plan.error}`);
  return { events: [{ type: 'planned', plan, edited: true }], continues: false };
}

function requireTopLevel({ id, spec }: RunState): void {
  if (spec.parent) refuse('part-of-run', `Run ${id} is part of run ${spec.parent.run}, and goes on or ends with that.`);
}

/** For a run that no process is driving. */
function describeIdle(state: RunState): string {
  const status = endingOf(state)?.outcome ?? idleActivity(state);
  return `It is ${status}: pawl show ${state.id}`;
}

function idleActivity(state: RunState): string {
  if (awaitsWork(state)) return 'in a conversation';
  return isQueued(state) ? 'queued' : 'interrupted';
}

function ended(state: RunState, ending: Ending): RunEvent {
  return { type: 'ended', ending, branch: state.spec.branch };
}

function refuse(code: CommandErrorCode, message: string): never {
  throw new InputError(message, { code });
}
