import type { Yardstick } from '../checks/check-score.ts';
import type { CheckResult } from '../checks/result.ts';
import type { Goal, Origin } from '../goal/goal.ts';
import { testKind } from '../protect/patterns.ts';
import type { Isolation } from '../security/confinement-options.ts';
import type { Agenda, Proposal } from './action.ts';
import { type Account, type CallEnd, edits, type Role, type Usage } from './agent.ts';
import type { Order } from './assignment.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Child, Choice, Lineage, Plan, Wait } from './child.ts';
import type { Cause, Doubt, Ending, Judges, Lease, Report, Secret, Step, Verdict } from './events.ts';
import type { Findings } from './experiment.ts';

export type { Usage };

export interface Call {
  turn: number;
  role: Role;
  agent: string;
  usage: Usage;
  /** The run's working time when it began and ended. */
  fromMs: number;
  toMs?: number;
  end?: CallEnd;
  /** The agent's last words. They are notes for the next turn, and never evidence. */
  summary?: string;
  blocked?: string;
  /** The index of the checkpoint that holds its work. */
  checkpoint?: number;
}

/** What is known about a tree. Facts belong to trees so that no suite runs twice on the same one. */
export interface Facts {
  /** Results in the agent's worktree, and on a clean checkout. */
  worktree?: CheckResult[];
  clean?: CheckResult[];
  /** A person has since had the chance to mend the world outside the tree, so failures are worth another look. */
  stale?: boolean;
  failedHoldouts?: number[];
  /** The results of a plan's passed features by command: as the last feature's run saw them, and on a clean checkout. */
  featuresSeen?: Record<string, CheckResult>;
  featuresClean?: Record<string, CheckResult>;
  failOnBase?: string[];
  secrets?: Secret[];
  verdict?: Verdict;
  /** Calls of the verifier that gave no verdict. */
  silences?: number;
  waived?: Doubt['kind'][];
}

export interface RunState {
  id: string;
  createdAt: number;
  updatedAt: number;
  /** The time of the last event that was no mere sign of life. */
  activeAt: number;
  /** It is on record, and waits to be started. */
  queued?: boolean;
  /** Workers drive it, and this one had it last. */
  fleet?: true;
  worker?: string;
  halted?: boolean;
  goal: Goal;
  origin: Origin;
  branch: string;
  accounts: Record<string, Account>;
  judges: Judges;
  isolation?: Isolation;
  order?: Order;
  parent?: Lineage;
  workedMs: number;
  usage: Usage;
  warnings: string[];

  /** Started and not yet ended. */
  step?: Step;
  lease?: Lease;
  setupFailure?: string;
  /** The results at the start. */
  baseline?: CheckResult[];
  /** Untracked files that the checks write. */
  leftovers: string[];
  confirmed: boolean;

  calls: Call[];
  /** An agent has been in the worktree since the last checkpoint. */
  dirty: boolean;
  checkpoints: Checkpoint[];
  best: number;
  facts: Record<string, Facts>;
  flaky: string[];
  /** How often any check's command has run. */
  checkRuns: number;

  /** A rate limit. `until` is set while it is still to be waited out. */
  limit?: { until?: number; since: number; seenAt: number; times: number; message: string };
  notes: string[];
  /** The positions of those that came from a parent's agent, and not from a person. */
  agentNotes: number[];
  /** A person's note has not reached an agent yet. */
  noteOwed: boolean;
  /** How many of the notes the latest turn was given. */
  notesGiven: number;
  /** The first checkpoint and call since a person last sent the run on. What came before counts toward no ending. */
  fresh: { checkpoint: number; call: number };
  stopReason?: string;
  stopCause?: Cause;
  /** Why the day's budget allows no more. */
  capped?: string;
  /** How often it was taken up again after its process died. */
  crashes: number;

  /** The rung of each role that has climbed its ladder. */
  rungs: Partial<Record<Role, number>>;
  plan?: Plan;
  /** What was wrong with the planner's last answer. */
  planFault?: string;
  planApproved?: boolean;
  /** The scripts and make targets that the passed features' checks run. */
  featureJudges?: Judges;
  /** Results on the base that need not be got again. */
  inherited?: CheckResult[];
  children: Child[];
  childrenWait?: Wait;
  /** How many of the children the run's own work accounts for, and how many there were when a person last asked for another try. */
  adopted: number;
  retryFrom: number;
  choice?: Choice;
  /** The agent's own word on where its work stands. */
  summary?: string;
  /** A person has the worktree. */
  handedOver?: boolean;

  findings: Findings;
  report?: Report;
  /** What the agent asked for in its last answer. */
  proposals: Proposal[];
  agenda?: Agenda;
  /** What a person made of the result, and why they rejected it. */
  opinion?: 'accepted' | 'rejected';
  objection?: string;
  /** What CI said of the commit that it pushed, and what became of the pull request. */
  ci?: 'pending' | 'green' | 'red' | 'overtaken';
  pull?: 'merged' | 'closed' | 'forgotten';
  ending?: Ending;
  endedAt?: number;
  /** The time of the last ending that its item has been told of. */
  toldOf?: number;
}

/** The checkpoint that the worktree is at. */
export function headOf(state: RunState): Checkpoint {
  return state.checkpoints.at(-1) as Checkpoint;
}

export function bestOf(state: RunState): Checkpoint {
  return state.checkpoints[state.best] as Checkpoint;
}

/** The latest checkpoint, if it holds work that the checks have not judged. */
export function uncheckedWork(state: RunState): Checkpoint | undefined {
  const head = headOf(state);
  return !head.judgement && !head.by && head.touched.length > 0 ? head : undefined;
}

export function factsOf(state: RunState, { tree }: { tree: string }): Facts {
  return state.facts[tree] ?? {};
}

/** A clean checkout's word counts over the worktree's. */
export function resultsOf(state: RunState, snapshot: { tree: string }): CheckResult[] | undefined {
  const facts = factsOf(state, snapshot);
  return facts.clean ?? facts.worktree;
}

export function yardstickOf(state: RunState, checkpoint: Checkpoint): Yardstick {
  return {
    goal: state.goal,
    start: state.baseline ?? [],
    best: resultsOf(state, bestOf(state)) ?? [],
    changes: checkpoint.changes,
    touchesTests: checkpoint.changes.some(({ path }) => testKind(path) !== undefined),
  };
}

/** The last call of the builder or the repairer. */
export function lastTurnCall(state: RunState): Call | undefined {
  return state.calls.findLast(({ role }) => edits(role));
}

/** The calls since a person last sent the run on. */
export function freshCalls(state: RunState): Call[] {
  return state.calls.slice(state.fresh.call);
}

/** The question of an agent that is blocked, until a person has seen it. */
export function openQuestion(state: RunState): string | undefined {
  return freshCalls(state).at(-1)?.blocked;
}

/** What each checkpoint is one commit on top of. Conflicts that a rebase left in the base must not reach a branch. */
export function parentOf({ order, origin }: RunState): string {
  return order?.rebase?.onto ?? origin.base;
}

/** The run that a person or a loop started: this one, or the one that it is part of. */
export function firstRunOf({ id, origin, parent }: RunState): string {
  return origin.firstRun ?? parent?.run ?? id;
}

export function greenAtStart(state: RunState): boolean {
  return state.checkpoints[0]?.judgement?.green ?? false;
}
