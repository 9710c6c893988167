// What a run's journal adds up to. `fold` builds it, with one reducer for each part (`core/run/reducers/`).

import type { CheckResult } from '../checks/result.ts';
import type { Budget, Goal, Origin } from '../goal/goal.ts';
import type { Isolation } from '../security/confinement-options.ts';
import type { ActionPlan, ActionProposal } from './action.ts';
import type { Account, CallEnd, Role, Usage } from './agent.ts';
import type { Assignment } from './assignment.ts';
import type { CheckScripts } from './check-scripts.ts';
import type { Checkpoint, Snapshot } from './checkpoint.ts';
import type { Child, Choice, ParentLink, Plan, RateLimitWait } from './child.ts';
import type { Ending } from './ending.ts';
import type { Report, StopRequest, WorktreeLease } from './events.ts';
import type { ExperimentState } from './experiment.ts';
import type { TreeFacts } from './facts.ts';
import type { LandingSpec, LandingState } from './landing.ts';
import type { OutsideWork } from './outside-work.ts';
import type { Rebase, SentWork } from './rebase.ts';
import type { LineComment, SignedDecision } from './review.ts';
import type { Step } from './steps.ts';

export interface RunState {
  id: string;
  spec: RunSpec;
  status: RunStatus;
  time: TimeState;
  owner: OwnerState;
  work: WorkState;
  agents: AgentsState;
  steering: SteeringState;
  subruns: SubrunsState;
  delivery: DeliveryState;
  rebase: RebaseState;
  experiment: ExperimentState;
  landing: LandingState;
}

/** What the run was asked to do. It changes little after the start: a resume can raise the budget, for example. */
export interface RunSpec {
  goal: Goal;
  /** The budget that the run began with. */
  firstBudget: Budget;
  origin: Origin;
  branch: string;
  /** By agent spec. */
  accounts: Record<string, Account>;
  checkScripts: CheckScripts;
  isolation?: Isolation;
  /** Undefined for a goal that a person typed, unless it has an issue or opens a pull request. */
  assignment: Assignment | undefined;
  parent?: ParentLink;
  /** Set when the fleet's workers drive the run. */
  fleet?: true;
  landing?: LandingSpec;
  outside?: OutsideWork;
}

export type RunStatus =
  /** Recorded, and waiting to be started or for a worker. A crash may have left a step open. */
  | { kind: 'queued'; open?: OpenStep; reason?: string }
  /** The journal cannot tell whether the run's process is still alive. */
  | { kind: 'running'; open?: OpenStep }
  /** The agent of a person's conversation has the turn. */
  | { kind: 'awaiting-work'; open?: OpenStep }
  /** A person has the worktree, after `pawl takeover`. */
  | { kind: 'handed-over'; ending: Ending }
  | { kind: 'ended'; ending: Ending };

/** A step that has started and not yet ended. */
export interface OpenStep {
  step: Step;
  /** Set when a worker has interrupted the step, to be taken again later. */
  halted?: true;
}

/** Points in time are epoch milliseconds. */
export interface TimeState {
  createdAt: number;
  updatedAt: number;
  /** The time of the last event other than a `tick`. */
  activeAt: number;
  /** The time of the latest ending. It stays set when the run is resumed. */
  endedAt?: number;
  /** Working time, without waits for a rate limit or a person. */
  workedMs: number;
}

export interface OwnerState {
  /** The worker that has the run, or had it last. */
  worker?: string;
  /** How often the run was continued after its process died. */
  crashes: number;
}

/** The worktree, the checkpoints made from it, and what the checks found. */
export interface WorkState {
  lease?: WorktreeLease;
  setupFailure?: string;
  /** The checks' results at the start. */
  baseline?: CheckResult[];
  /** Whether pawl has looked for a cause of its own for a red baseline. */
  diagnosed?: boolean;
  /** The keys of the causes that have ended the run. A person who resumes it has seen them. */
  causesTold?: string[];
  /** Whether the user has been told about the baseline, and asked where needed. */
  confirmed: boolean;
  /** Untracked files that the checks write. */
  leftovers: string[];
  /** Who has had the worktree since the last checkpoint, if anyone has. */
  unsaved?: 'agent' | 'person';
  /** Work from outside that has no checkpoint yet. */
  submitted?: Snapshot;
  checkpoints: Checkpoint[];
  /** A turn's work that must be judged again, because a person has lifted the protection of a file in it. */
  unprotected?: Snapshot;
  /** The index of the best checkpoint. */
  best: number;
  /** How many checkpoints there were when the run last met its goal. A fleet has kept only the last of those. */
  finishedAt?: number;
  /** By git tree. */
  facts: Record<string, TreeFacts>;
  flaky: string[];
  /** How often any check's command has run, apart from the proof's reruns. */
  checkRuns: number;
  warnings: string[];
}

/** The agents' calls, and what limits the next one. */
export interface AgentsState {
  calls: CallRecord[];
  /** Includes the children's usage. */
  usage: Usage;
  rateLimit?: RateLimit;
  /** Why the daily budget allows no more calls. */
  dailyCap?: string;
  /** The rung of each role that has moved up its ladder. */
  rungs: Partial<Record<Role, number>>;
  /** The agent's own summary of its progress. */
  summary?: string;
}

export interface LatestRevision {
  number: number;
  /** The indexes of its note and of its first call. */
  note: number;
  call: number;
  /** The work that it goes on from, if the checks passed on that. */
  green?: Snapshot;
  /** The latest earlier work that met the goal. */
  metCommit?: string;
  /** Earlier work is on a branch, so the revision becomes a commit of its own. */
  isFollowUp: boolean;
}

export interface CallRecord {
  turn: number;
  role: Role;
  agent: string;
  usage: Usage;
  /** The run's working time when the call began. */
  fromMs: number;
  /** The run's working time when the call ended. */
  toMs?: number;
  end?: CallEnd;
  /** The start of the agent's last message. It is never evidence. */
  summary?: string;
  /** What the agent left for the next turn. */
  note?: string;
  /** The question of an agent that cannot continue. */
  blocked?: string;
  /** The commit message that the agent wrote. */
  message?: string;
  /** How many checkpoints came before the call. */
  checkpointsBefore: number;
  /** The index of the checkpoint that holds the call's work. */
  checkpoint?: number;
}

export interface RateLimit {
  /** Set until the run has waited for the limit to lift. */
  until?: number;
  /** When the first of the limits in a row was hit. */
  since: number;
  seenAt: number;
  times: number;
  message: string;
  isOutage?: true;
}

/** What people have told the run. */
export interface SteeringState {
  notes: string[];
  /** The indexes of the notes that came from a parent's agent, and not from a person. */
  agentNotes: number[];
  /** Whether a note given with a resume has yet to reach an agent. */
  notePending: boolean;
  /** How many of the notes the latest turn was given. */
  notesGiven: number;
  /** The first checkpoint and call since the run got a new try or a new agent. Earlier ones count toward no ending. */
  attemptStart: { checkpoint: number; call: number };
  revision?: LatestRevision;
  /** A request to stop that has not been carried out yet. */
  stop?: StopRequest;
  /** The comments of the latest review. */
  comments: LineComment[];
  decisions: SignedDecision[];
}

/** Runs within this run: a plan's features, a fan-out's candidates, and the children that an agent starts. */
export interface SubrunsState {
  children: Child[];
  /** Set while all running children wait for a rate limit. */
  childrenWait?: RateLimitWait;
  /** How many of the children are accounted for in the run's own checkpoints. */
  adopted: number;
  /** How many children there were when a person last asked for another try. */
  retryFrom: number;
  choice?: Choice;
  plan?: Plan;
  /** What was wrong with the planner's last answer. */
  planError?: string;
  planApproved?: boolean;
  /** The scripts and make targets that the passed features' checks run. */
  featureScripts?: CheckScripts;
  /** Results on the base that the previous feature's run already has. */
  inherited?: CheckResult[];
}

/** What leaves the run, and what people and CI made of it. */
export interface DeliveryState {
  report?: Report;
  /** The actions that the agent asked for in its last answer. */
  proposals: ActionProposal[];
  actionPlan?: ActionPlan;
  sent: SentWork[];
  landed?: { branch: string; work: string; commit: string };
  /** Why the latest landing set the run aside. */
  notLanded?: string;
  /** The commit that was last applied to the checkout. */
  applied?: string;
  /** The commit for which a person has asked for a pull request. */
  pullRequestedFor?: string;
  opinion?: 'accepted' | 'rejected';
  rejectionReason?: string;
  /** The CI result of the commit that the run pushed. */
  ci?: 'pending' | 'green' | 'red' | 'overtaken';
  /** What became of the run's pull request. */
  pull?: 'merged' | 'closed' | 'forgotten';
  /** The time of the last ending that was reported in a comment on the run's item. */
  commentedOn?: number;
}

/** What a rebase replaces. It comes back if the rebase is given up. */
export interface BeforeRebase extends Pick<RunState, 'spec' | 'work' | 'subruns' | 'delivery'> {
  calls: CallRecord[];
  /** Set if the run had ended. */
  ending?: Ending;
}

export interface RebaseState {
  /** Set until the work is proven on its new base and the run has ended, or the rebase is given up. */
  current?: Rebase & { before: BeforeRebase };
  /** The rebases since a person last approved or resumed the run. */
  count: number;
  /** The ending that the run returns to, after a rebase was given up. */
  returnsTo?: Ending;
  /** Why the latest rebase was given up. */
  whyDropped?: string;
  /** The run's commits that are no longer among its checkpoints. Its branch may still point at one. */
  formerCommits: string[];
}
