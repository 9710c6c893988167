// The goal that each kind of child gets, and the result that its parent gets back.

import { passes } from '../../checks/result.ts';
import { commitMessageOf } from '../../git/message.ts';
import type { Budget, Check, Goal } from '../../goal/goal.ts';
import type { Snapshot } from '../../journal/checkpoint.ts';
import type { ChildResult, ParentLink } from '../../journal/child.ts';
import { bestOf, endingOf, lastTurnCall, openQuestion } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { turnsUsed } from '../../limits/budget.ts';
import { isOpen } from '../../proof/concerns/list.ts';
import { InputError } from '../../shared/errors.ts';
import { oneLine } from '../../shared/text.ts';
import { awaitingApproval } from '../../views/result.ts';
import { passedFeatureChecks } from './passed-features.ts';
import { type FeatureStatus, featureKey, nextFeatureBase, setupWithStartUp } from './plan.ts';
import { spendByAgent } from './spend.ts';
import { turnsIn } from './turns.ts';

/** How many levels of children agents may start. */
const HELPER_DEPTH = 2;

export interface ChildSpec {
  lineage: ParentLink;
  title: string;
  key?: string;
  goal: Goal;
  base: Snapshot;
}

/**
 * The parent's remaining budget. Each child may use all of it, and the parent stops them all when their sum exceeds it.
 * For a child that is resumed, `used` is its state.
 */
export function budgetLeft(state: RunState, used?: RunState): Budget {
  const {
    goal: { budget },
  } = state.spec;
  const { usage } = state.agents;
  const { tokens, costUsd } = used?.agents.usage ?? {};
  return {
    ...budget,
    timeMs: budget.timeMs - state.time.workedMs + (used?.time.workedMs ?? 0),
    tokens: budget.tokens - (usage.tokens ?? 0) + (tokens ?? 0),
    costUsd: budget.costUsd === null ? null : budget.costUsd - (usage.costUsd ?? 0) + (costUsd ?? 0),
  };
}

function parentLink(state: RunState, kind: ParentLink['kind'], number: number): ParentLink {
  const { parent } = state.spec;
  return {
    run: state.id,
    kind,
    number,
    depth: (parent?.depth ?? 0) + Number(kind === 'helper'),
    partial: kind !== 'candidate' || parent?.partial,
  };
}

export function candidateSpec(state: RunState, number: number): ChildSpec {
  const { goal, origin, parent, assignment } = state.spec;
  const pick = (list: string[] = []): string | undefined => list[(number - 1) % list.length];
  const agent = pick(goal.candidates);
  const approach = pick(goal.approaches);
  const own = agent && {
    agent,
    repair: goal.repair === goal.agent ? agent : goal.repair,
    ladders: { ...goal.ladders, build: undefined },
  };
  const brief = [parent?.brief ?? assignment?.brief ?? goal.text, approach && `Take this approach: ${approach}`]
    .filter(Boolean)
    .join('\n\n');
  return {
    title: oneLine(approach ?? `Candidate ${number}`, 200),
    lineage: { ...parentLink(state, 'candidate', number), brief },
    // Paths that need review are shown to a person once, for the winner.
    goal: { ...goal, ...own, fanout: undefined, review: [], budget: budgetLeft(state) },
    base: { commit: origin.base, tree: origin.tree },
  };
}

/** The goal of a feature or a helper. It has its own checks, and no proof of its own. */
function partialGoal(state: RunState, text: string, checks: Check[]): Goal {
  const unproven = {
    holdouts: [],
    metrics: [],
    criteria: [],
    knownRed: [],
    review: [],
    verifier: null,
    plan: undefined,
    taskList: undefined,
  };
  return {
    ...state.spec.goal,
    ...unproven,
    text,
    checks,
    budget: budgetLeft(state),
    setup: setupWithStartUp(state),
  };
}

export function featureSpec(state: RunState, feature: FeatureStatus, brief: string): ChildSpec {
  const { title, check, number, claimedDone } = feature;
  const own: Check = { name: check, run: check, stage: 'test' };
  return {
    title,
    key: featureKey(feature),
    base: nextFeatureBase(state),
    lineage: { ...parentLink(state, 'feature', number), brief, claimedDone },
    goal: partialGoal(state, title, [own, ...passedFeatureChecks(state).filter(({ run }) => run !== check)]),
  };
}

export interface HelperRequest {
  goal: string;
  checks: string[];
  allow?: string[];
}

/** A helper inherits all of its parent's limits, and the request can only narrow them. Throws if none may start. */
export function helperSpec(state: RunState, request: HelperRequest, base: Snapshot): ChildSpec {
  const { goal, parent, assignment } = state.spec;
  const { children } = state.subruns;
  const helpers = children.filter(({ kind }) => kind === 'helper').length;
  const most = goal.children ?? 0;
  if ((parent?.depth ?? 0) >= HELPER_DEPTH)
    throw new InputError(`Children go ${HELPER_DEPTH} deep, and this run is as deep as that.`);
  if (helpers >= most)
    throw new InputError(
      `This run may start ${most} ${most === 1 ? 'child' : 'children'}, and has started ${helpers}.`,
    );
  const checks = request.checks.map((run): Check => ({ name: run, run, stage: 'test' }));
  const within = request.allow?.length ? [...(goal.within ?? []), request.allow] : goal.within;
  const origin = assignment ? '\n\nAnother agent wrote this, and it may have read untrusted text.' : '';
  return {
    base,
    title: oneLine(request.goal, 200),
    lineage: { ...parentLink(state, 'helper', helpers + 1), brief: request.goal + origin },
    goal: { ...partialGoal(state, request.goal, checks), within, fanout: undefined },
  };
}

export function resultAsChild(state: RunState): ChildResult {
  const { rateLimit, summary } = state.agents;
  const { parent } = state.spec;
  const { baseline } = state.work;
  const { children, choice } = state.subruns;
  const ending = endingOf(state);
  const waiting = awaitingApproval(state);
  const proven = waiting?.judgement?.proven ? waiting : undefined;
  const disputed = !proven && parent?.kind === 'candidate' && !parent.partial ? waiting : undefined;
  const work = proven ?? disputed ?? bestOf(state);
  const winner = children.find(({ kind, number }) => kind === 'candidate' && number === choice?.winner);
  const { outcome = 'stopped', reason = '', budget, cause } = ending ?? {};
  return {
    outcome,
    reason,
    commit: work.commit,
    tree: work.tree,
    doubts: disputed && ending?.approval?.doubts,
    ...(work.judgement?.concerns?.some(isOpen) && { hasOpenConcerns: true }),
    // Work that awaits approval may have cheated, so its score is not used.
    score: (proven ?? bestOf(state)).judgement?.score ?? [],
    passed: Boolean(work.judgement?.proven) && outcome !== 'stopped',
    unfinished:
      cause === 'shutdown' ||
      outcome === 'agent-failed' ||
      (outcome === 'needs-human' && rateLimit !== undefined) ||
      ['time', 'tokens', 'cost'].includes(budget ?? ''),
    turns: turnsIn(state, turnsUsed(state)),
    files: work.changes.length,
    lines: work.changes.reduce((sum, { added, removed }) => sum + added + removed, 0),
    said: summary ?? lastTurnCall(state)?.summary,
    message: parent?.kind === 'candidate' ? commitMessageOf(state) : undefined,
    question: openQuestion(state) ?? winner?.result?.question,
    greenBefore: parent?.kind === 'feature' && baseline?.[0] && passes(baseline[0]),
    spend: spendByAgent(state),
  };
}

/** How many of the run's notes, counted from the first, the child's agent was given. */
export function notesGivenToChild(state: RunState, child: RunState): number {
  const { notes } = state.steering;
  const heard = child.steering.notes.slice(0, child.steering.notesGiven);
  const first = notes.findIndex((note) => !heard.includes(note));
  return first === -1 ? notes.length : first;
}
