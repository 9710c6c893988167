import type { CheckResult, Failure } from '../checks/result.ts';
import type { Budget, Goal, Origin } from '../goal/goal.ts';
import type { Isolation } from '../security/confinement-options.ts';
import type { Action, ActionProposal, ActionResult } from './action.ts';
import type { Account, CallEnd, Role, Spend } from './agent.ts';
import type { Assignment } from './assignment.ts';
import type { Cause } from './cause.ts';
import type { CheckScripts } from './check-scripts.ts';
import type { Checkpoint, Ranking, Snapshot } from './checkpoint.ts';
import type { Child, ChildResult, Choice, ParentLink, Plan, RateLimitWait } from './child.ts';
import type { Ending, EndingCause } from './ending.ts';
import type { Evaluation, ProposedChange, Trial } from './experiment.ts';
import type { Sample, SamplePair, SecretFinding, TreeFacts, Verdict } from './facts.ts';
import type { EntryResult, LandingSpec, Round } from './landing.ts';
import type { Objection } from './objection.ts';
import type { OutsideWork } from './outside-work.ts';
import type { Rebase, SentWork } from './rebase.ts';
import type { DecisionKind, LineComment } from './review.ts';
import type { CheckPurpose, Step } from './steps.ts';

export interface Report {
  /** Markdown. */
  text: string;
  /** There was nothing worth telling anyone. */
  quiet?: boolean;
  /** What the loop's next run should know. */
  memory?: string;
}

/** Perform a step, or record a conclusion that needs no work. */
export type Decision = Step | { kind: 'record'; event: RunEvent };

/** A worktree that the run holds. */
export interface WorktreeLease {
  /** The worktree's folder in the pool. */
  slot: string;
  /** Files that were copied in or made by set-up. They are not part of any change. */
  carried: string[];
  /** Set when a plan's start-up script has not run in this worktree yet. */
  stale?: boolean;
}

export interface CreatedEvent {
  type: 'created';
  id: string;
  goal: Goal;
  origin: Origin;
  branch: string;
  /** By agent spec. */
  accounts: Record<string, Account>;
  /** The scripts and make targets that the checks run. */
  judges: CheckScripts;
  order?: Assignment;
  parent?: ParentLink;
  /** Absent for a child, and for a run from before commands were confined by default. */
  isolation?: Isolation;
  /** Set when the fleet's workers drive the run. */
  fleet?: true;
  landing?: LandingSpec;
  outside?: OutsideWork;
  /** The caller's span, in the format of W3C Trace Context. */
  traceparent?: string;
}

export type RunEvent =
  | CreatedEvent
  | { type: 'step-started'; step: Step }
  /** With `reason`, the run's process waits for other goals of its machine, until `dequeued`. */
  | { type: 'queued'; reason?: string }
  | { type: 'dequeued' }
  /** A worker has taken the run. `accounts` are those that pay on that worker. */
  | { type: 'seated'; worker: string; accounts: Record<string, Account> }
  /** A worker interrupts the current step, for a reason outside the run. The run continues later. */
  | { type: 'halted'; reason: string }
  | { type: 'step-ended' }
  /** The user's repository is now here. */
  | { type: 'moved'; checkout: string; gitDir: string }
  /** Records the working time during a long step, in case pawl is killed during it. */
  | { type: 'tick' }
  | { type: 'warned'; text: string }
  | { type: 'prepared'; lease: WorktreeLease; packages: string[] }
  /** The worktree was gone after a crash, or was given back for a fresh one. */
  | { type: 'lease-lost' }
  | { type: 'setup-failed'; reason: string }
  | { type: 'checked'; purpose: CheckPurpose; tree: string; results: CheckResult[]; leftovers: string[] }
  /** With `blame`, a check is red at the start because of the way pawl runs it. */
  | { type: 'diagnosed'; blame?: Cause }
  /** The project's own command builds ignored files that a check needs. It becomes the set-up, and the baseline is taken again. */
  | { type: 'setup-found'; command: string }
  | { type: 'confirmed'; knownRed: string[] }
  | { type: 'call-started'; turn: number; role: Role; agent: string }
  | { type: 'spent'; spend: Spend; model?: string; child?: string }
  | { type: 'call-ended'; end: CallEnd; summary?: string; note?: string; blocked?: string; message?: string }
  /** With `isOutage`, the run waits for a forge that is down, and not for a rate limit. */
  | { type: 'limited'; until: number; message: string; isOutage?: true }
  | { type: 'waited' }
  /** For a child's work, `notesGiven` says how many of the run's notes its agent had. */
  | { type: 'checkpointed'; checkpoint: Checkpoint; notesGiven?: number }
  | { type: 'sampled'; tree: string; sample: Sample }
  | { type: 'sampled-pair'; tree: string; against: string; pair: SamplePair }
  | { type: 'holdouts-ran'; tree: string; failed: number[] }
  /** Only in stored journals. The same facts now come in `facts-taken`. */
  | { type: 'new-tests-tried'; tree: string; failOnBase: string[] }
  | { type: 'scanned'; tree: string; secrets: SecretFinding[] }
  | { type: 'verified'; tree: string; verdict: Verdict | null }
  | { type: 'judged'; judgement: Ranking }
  | { type: 'climbed'; role: Role; rung: number; agent: string; why: string }
  | { type: 'planned'; plan: Plan; edited?: boolean }
  | { type: 'plan-refused'; fault: string }
  /** The passed features' checks on a clean checkout, by command. */
  | { type: 'features-checked'; tree: string; results: Record<string, CheckResult> }
  /** The passed features' results as the last feature's run saw them, and the scripts that their checks run. */
  | { type: 'features-taken'; tree: string; results: Record<string, CheckResult>; judges: CheckScripts }
  /** The previous feature's results on the tree that this feature starts from. */
  | { type: 'inherited'; results: CheckResult[]; leftovers: string[] }
  /** All running children wait for a rate limit. Without `wait`, one of them is working again. */
  | { type: 'children-wait'; wait?: RateLimitWait }
  | { type: 'child-started'; child: Omit<Child, 'usage' | 'result'> }
  | { type: 'child-ended'; child: string; result: ChildResult }
  | { type: 'chosen'; choice: Choice }
  /** Any facts about a tree: those of a step of the proof, or those that a candidate found. */
  | { type: 'facts-taken'; tree: string; facts: TreeFacts }
  | { type: 'change-proposed'; proposed: ProposedChange }
  | { type: 'change-refused'; fault: string }
  | { type: 'change-declined'; why: string }
  | { type: 'trial-ended'; trial: Trial }
  | { type: 'evaluated'; evaluation: Evaluation }
  | { type: 'summarized'; text: string }
  | { type: 'noted'; text: string; byAgent?: boolean }
  /** The comments that the next note or revision passes on to the agent. */
  | { type: 'reviewed'; comments: LineComment[] }
  | { type: 'decided'; what: DecisionKind; by: string }
  | { type: 'handed-over'; worktree: string }
  /** The checkout as a conversation's agent has left it. */
  | { type: 'submitted'; work: Snapshot }
  /** No process drives the run until its conversation submits again. */
  | { type: 'awaiting-work' }
  | { type: 'reported'; report: Report }
  | { type: 'proposed'; proposals: ActionProposal[] }
  | { type: 'agenda-set'; commit: string; actions: Action[] }
  | { type: 'action-started'; key: string }
  | { type: 'action-ended'; key: string; effect: ActionResult }
  /** The CI result of the commit that the run pushed. It is `overtaken` if another commit was pushed first. */
  | { type: 'ci-seen'; state: 'pending' | 'green' | 'red' | 'overtaken' }
  /** The comment about the ending at `endedAt` has been posted, or is not allowed. */
  | { type: 'told'; endedAt: number }
  | { type: 'pull-ended'; outcome: 'merged' | 'closed' | 'forgotten' }
  /** A daily budget is used up. */
  | { type: 'capped'; reason: string }
  | ({ type: 'stop-requested' } & StopRequest)
  /** With `revises`, the note asks for more work, and all of the work is proven again. */
  | { type: 'resumed'; budget: Partial<Budget>; note?: string; env?: string[]; unprotect?: string[]; revises?: true }
  | { type: 'approved'; commit: string }
  /** A person has approved a result that was not waiting for approval. */
  | { type: 'accepted' }
  | { type: 'rejected'; reason?: string }
  | { type: 'applied'; commit: string }
  /** A person has asked for a pull request of the run's work, into this branch. */
  | { type: 'pull-requested'; branch: string; upstream?: string }
  | { type: 'rebased'; rebase: Rebase }
  | { type: 'rebase-dropped'; reason: string }
  | { type: 'sending'; sent: SentWork }
  /** The branch has the run's commit `work`, as `commit`. */
  | { type: 'landed'; branch: string; work: string; commit: string }
  | { type: 'not-landed'; reason: string }
  // The events of a landing's own journal.
  | { type: 'combined'; round: Round }
  | { type: 'combination-tried'; length: number; failures: Failure[] }
  | { type: 'checked-on-tip'; run: string; holds: boolean }
  | { type: 'objected'; run: string; objection: Objection }
  | { type: 'sent-back'; run: string; tip: string; why: Objection['kind'] | 'conflict'; text: string }
  | { type: 'entry-ended'; run: string; result: EntryResult }
  | { type: 'round-ended'; moved: boolean }
  | { type: 'ended'; ending: Ending; branch: string };

/** An event as the journal holds it. */
export type JournalEntry = RunEvent & {
  /** Epoch milliseconds. */
  at: number;
  /** The run's working time so far. */
  workedMs: number;
};

export interface StopRequest {
  reason: string;
  cause?: EndingCause;
  /** The stop ends a takeover, so the person's edits are checked first. */
  afterChecks?: true;
}
