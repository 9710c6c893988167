import type { Failure } from '../checks/result.ts';
import { findFollowedPull } from '../forge/follow-pr.ts';
import { repositoryListName } from '../git/repository-id.ts';
import type { Action } from '../journal/action.ts';
import type { Usage } from '../journal/agent.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { Choice } from '../journal/child.ts';
import type { Concern } from '../journal/concern.ts';
import type { Approval, Outcome } from '../journal/ending.ts';
import {
  awaitsWork,
  bestOf,
  endingOf,
  headOf,
  isQueued,
  lastTurnCall,
  openStep,
  unrankedEdits,
} from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { isWaiting } from '../journal/steps.ts';
import { turnsUsed } from '../limits/budget.ts';
import type { ItemRef } from '../loops/item.ts';
import type { Level } from '../loops/loop.ts';
import { describeEdit } from '../protect/describe-edit.ts';
import { rulesOfKind } from '../run/kinds/index.ts';
import type { KindResult } from '../run/kinds/kind.ts';
import { whyNotProven } from '../run/kinds/outside.ts';
import { featuresOf, greenBefore } from '../run/subruns/plan.ts';
import { turnsIn } from '../run/subruns/turns.ts';
import { waitOf } from '../run/subruns/waiting.ts';

export type RunActivity = 'queued' | 'running' | 'waiting' | 'in-conversation' | 'interrupted';

/** A run as `--json` prints it and the library returns it. */
export interface RunResult extends KindResult {
  id: string;
  /** Null until the run has ended. Until then, `state` is set. */
  outcome: Outcome | null;
  state?: RunActivity;
  reason: string;
  goal: string;
  repository: string;
  agent: string;
  turns: number;
  branch: string;
  base: string;
  /** The best checkpoint, and the tip of `branch` unless it is held back for a secret. */
  commit: string;
  /** `apiEquivalent` says that a subscription pays, and the dollars are what an API key would have been charged. */
  usage: Usage & { apiEquivalent?: boolean };
  failures: Failure[];
  /** The files that `commit` changes. */
  files: string[];
  protectedEdits: string[];
  /** What pawl found in the work that may be honest, with the rulings so far. */
  concerns: Concern[];
  /** Protected files that the agent edited and pawl put back. */
  restored: string[];
  /** Files that the agent changed outside the scope. Those changes were undone. */
  outOfScope: string[];
  knownRed: string[];
  flaky: string[];
  warnings: string[];
  /** The environment variables that the run's checks did not get. */
  withheld?: string[];
  /** Set when the run's commands were not confined. */
  unconfined?: true;
  /** What `pawl approve` would accept. */
  approval?: Approval;
  /** For a run of a loop. */
  loop?: string;
  level?: Level;
  items?: ItemRef[];
  /** The report in Markdown, from a run that edits no code. */
  report?: string;
  actions?: Action[];
  /** Set once `commit` is on a branch, through `pawl land` or a loop's push. */
  landed?: { branch: string; commit: string };
  /** Why `pawl land` set the run aside. */
  notLanded?: string;
  /** Set once `commit` has been applied to the checkout. */
  applied?: true;
  /** A person's decision on the result. */
  opinion?: 'accepted' | 'rejected';
  /**
   * The pull request that got the run's work. Only loops follow pull requests, so only a loop's run has `state` and
   * `ci`.
   */
  pullRequest?: {
    number: number;
    state?: 'open' | 'merged' | 'closed';
    ci?: 'pending' | 'green' | 'red' | 'overtaken';
  };
  /** For a subrun: the id of its parent run. */
  parent?: string;
  /** The agent's own summary of its progress. */
  summary?: string;
  /** `greenBefore` names the passed features whose checks already passed before the work, and so prove nothing. */
  features?: { total: number; passed: number; setAside: string[]; greenBefore: string[] };
  winner?: Choice & { run?: string };
  /** For a run of the fleet: the worker that has the run, or had it last. */
  fleet?: { worker: string | null };
  startedAt: string;
  updatedAt: string;
  workedMs: number;
}

function pullRequestStatus(state: RunState): Omit<NonNullable<RunResult['pullRequest']>, 'number'> {
  const { pull, ci } = state.delivery;
  if (!state.spec.assignment?.loop || pull === 'forgotten') return {};
  return { state: pull ?? 'open', ci: ci ?? 'pending' };
}

export function usesSubscription(state: RunState): boolean {
  return Object.values(state.spec.accounts).some(({ payer }) => payer === 'subscription');
}

/** The journal cannot tell whether the run's process is alive, so this never says `interrupted`. */
export function buildRunResult(state: RunState): RunResult {
  const { goal, origin, assignment, isolation } = state.spec;
  const ending = endingOf(state);
  const best = bestOf(state);
  const offered = offeredWork(state);
  const last = lastTurnCall(state);
  const pull = findFollowedPull(state);
  const { checkpoints } = state.work;
  const ownTurns = last?.end?.kind === 'rate-limit' ? turnsUsed(state) : (last?.turn ?? 0);
  const restored = checkpoints.flatMap(({ cause, touched }) => (cause === 'restore' ? touched : []));
  const outOfScope = checkpoints.flatMap(({ dropped }) => dropped.outOfScope);
  const withheld = isolation?.withheld ?? [];
  return {
    id: state.id,
    outcome: ending?.outcome ?? null,
    ...(!ending && { state: currentActivity(state) }),
    reason: ending?.reason ?? whyWaiting(state) ?? whyIdle(state),
    goal: goal.text.slice(0, 500),
    repository: repositoryListName(origin),
    agent: builderOf(state),
    turns: turnsIn(state, ownTurns),
    branch: state.spec.branch,
    base: origin.base,
    commit: best.commit,
    usage: { ...state.agents.usage, ...(usesSubscription(state) && { apiEquivalent: true }) },
    failures: best.judgement?.failures ?? [],
    files: best.changes.map(({ path }) => path),
    protectedEdits: offered.protectedEdits.map(describeEdit),
    concerns: offered.judgement?.concerns ?? [],
    restored: [...new Set(restored)],
    outOfScope: [...new Set(outOfScope)].slice(0, 100),
    knownRed: best.judgement?.excused ?? [],
    flaky: state.work.flaky,
    warnings: state.work.warnings,
    ...(withheld.length > 0 && { withheld }),
    ...(isolation?.unconfined !== undefined && { unconfined: true }),
    ...(ending?.approval && { approval: ending.approval }),
    ...(assignment && {
      loop: assignment.loop?.name,
      level: assignment.level,
      items: assignment.items,
      report: state.delivery.report?.text,
      actions: state.delivery.actionPlan?.actions ?? [],
    }),
    ...whereaboutsOf(state),
    ...(state.delivery.opinion && { opinion: state.delivery.opinion }),
    ...(pull && { pullRequest: { number: pull.number, ...pullRequestStatus(state) } }),
    ...subrunFields(state),
    ...(state.spec.fleet && { fleet: { worker: state.owner.worker ?? null } }),
    ...rulesOfKind(state).result?.(state),
    startedAt: new Date(state.time.createdAt).toISOString(),
    updatedAt: new Date(state.time.updatedAt).toISOString(),
    workedMs: Math.round(state.time.workedMs),
  };
}

function builderOf({ spec }: RunState): string {
  return spec.outside?.kind === 'conversation' ? spec.outside.agent : spec.goal.agent;
}

function whyWaiting(state: RunState): string | undefined {
  const wait = waitOf(state);
  return wait && `Waiting for ${state.agents.rateLimit?.isOutage ? 'the forge' : 'a rate limit'}: ${wait.message}`;
}

function whyIdle(state: RunState): string {
  const { status } = state;
  if (awaitsWork(state))
    return headOf(state).cause === 'start' ? 'Not checked yet.' : `Not met yet. ${whyNotProven(state)}`;
  return (status.kind === 'queued' && status.reason) || '';
}

/** A revision makes a new commit, which has neither landed nor been applied. */
function whereaboutsOf(state: RunState): Pick<RunResult, 'landed' | 'notLanded' | 'applied'> {
  const { landed, notLanded, applied } = state.delivery;
  const { commit } = bestOf(state);
  return {
    ...(landed?.work === commit && { landed: { branch: landed.branch, commit: landed.commit } }),
    ...(notLanded && { notLanded }),
    ...(applied === commit && { applied: true }),
  };
}

function currentActivity(state: RunState): RunActivity {
  if (isQueued(state)) return 'queued';
  if (awaitsWork(state)) return 'in-conversation';
  return isWaiting(openStep(state)) || state.subruns.childrenWait ? 'waiting' : 'running';
}

function subrunFields(state: RunState): Pick<RunResult, 'parent' | 'summary' | 'features' | 'winner'> {
  const { parent } = state.spec;
  const { summary } = state.agents;
  const { plan, choice, children } = state.subruns;
  const features = featuresOf(state);
  const setAside = features.filter(({ status }) => status === 'set-aside').map(({ title }) => title);
  const run = children.find(({ kind, number }) => kind === 'candidate' && number === choice?.winner)?.id;
  return {
    ...(parent && { parent: parent.run }),
    ...(summary && { summary }),
    ...(plan && {
      features: {
        total: features.length,
        passed: features.filter(({ status }) => status === 'passed').length,
        setAside,
        greenBefore: greenBefore(state),
      },
    }),
    ...(choice && choice.by !== 'score' && { winner: { ...choice, run } }),
  };
}

export function awaitingApproval(state: RunState): Checkpoint | undefined {
  const commit = endingOf(state)?.approval?.commit;
  return state.work.checkpoints.findLast((checkpoint) => checkpoint.commit === commit);
}

/** The checkpoint that waits for approval, or a person's edits that wait for their proof, or else the best one. */
export function offeredWork(state: RunState): Checkpoint {
  return awaitingApproval(state) ?? unrankedEdits(state) ?? bestOf(state);
}

/** The checkpoint of a turn, even if it was later refused or rolled back. */
export function checkpointOfTurn(state: RunState, turn: number): Checkpoint | undefined {
  return state.work.checkpoints.findLast((checkpoint) => checkpoint.cause === 'turn' && checkpoint.turn === turn);
}

/**
 * Whether the best checkpoint was chosen among several although there were no parsed failures or metrics to rank by.
 */
export function isBestChosenWithoutScore(state: RunState): boolean {
  const { checkpoints, best } = state.work;
  const failures = checkpoints[best]?.judgement?.failures ?? [];
  const allUnparsed = failures.length > 0 && failures.every(({ kind, problems }) => kind === 'unread' && !problems);
  return allUnparsed && best > 1 && state.spec.goal.metrics.length === 0 && checkpoints[best]?.changes.length !== 0;
}
