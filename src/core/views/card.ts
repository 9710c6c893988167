// The board's cards: one for each run, and one for each item that waits for a run.

import type { ApprovalReason } from '../journal/approval-reason.ts';
import type { Outcome } from '../journal/ending.ts';
import { UNMET } from '../journal/ending.ts';
import { kindOf } from '../journal/run-kind.ts';
import { bestOf, endingOf, isHeldByPerson, openStep } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { roleOf, STEPS } from '../journal/steps.ts';
import type { QueuedRun } from '../landing/entries.ts';
import { queueOf } from '../landing/entries.ts';
import { agentFor } from '../limits/roles.ts';
import type { ItemRef } from '../loops/item.ts';
import { formatMetric } from '../metrics/rule.ts';
import { awaitedQuestion, isOvertaken, isReady } from '../run/command-conditions.ts';
import { oneLine } from '../shared/text.ts';
import { buildRunResult, type RunActivity, type RunResult } from './result.ts';

export type Lane = 'todo' | 'running' | 'needs-you' | 'ready' | 'done';

/** A run is marked as silent when its agent or check has printed nothing for this long. */
const SILENT_MS = 120_000;
/** A goal that a person typed and that ended unmet stays in the lane "needs-you" for this long. */
export const UNMET_NEEDS_PERSON_MS = 86_400_000;

/** pawl is not told that a conversation has been left. Its goal counts as running for this long after its last stop. */
const CONVERSATION_IDLE_MS = 86_400_000;
/** Met work that nobody takes stays in the lane "ready" for this long. It can still land afterwards. */
export const READY_MS = 14 * 86_400_000;

export interface CardSource {
  kind: 'goal' | 'issue' | 'pull' | 'loop' | 'check' | 'conversation';
  loop?: string;
  number?: number;
  url?: string;
}

export interface Card
  extends Pick<
    RunResult,
    | 'id'
    | 'repository'
    | 'usage'
    | 'opinion'
    | 'summary'
    | 'features'
    | 'fleet'
    | 'landed'
    | 'notLanded'
    | 'applied'
    | 'pullRequest'
  > {
  /** Cards are stored. One without this is from a release that had no lane "ready", and fewer kinds of `asks`. */
  version?: 2;
  title: string;
  source: CardSource;
  outcome: Outcome | null;
  state?: RunActivity;
  reason: string;
  /** What the run needs from a person. */
  asks?: ApprovalReason['kind'] | 'answer' | 'takeover' | 'moved-branch' | 'attention';
  /** Set for met work that has gone nowhere yet: the size of its change. */
  ready?: { files: number; concerns: number };
  /** Set for a landing. */
  queue?: QueuedRun[];
  /** The title of the current step. */
  doing?: string;
  /** The agent that is working now, or that worked last. */
  agent: string;
  turns: number;
  /** The number of failures at the best checkpoint. */
  failing?: number;
  /** The number of failures in the baseline. */
  failingAtStart?: number;
  /** When only metrics are unmet, the first of them, as in "score 60, needs >= 90". */
  metric?: string;
  /** `turns` is absent when the run takes no turns, or when the limit applies to each feature or candidate. */
  budget: { turns?: number; tokens: number; costUsd: number | null };
  /** The ids of the subruns that have not ended. */
  working: string[];
  startedAt: number;
  updatedAt: number;
  /** The time of the last real activity. A heartbeat does not count. */
  heardAt: number;
  /** The last line of the run's logs. Only set while the run is running. */
  lastLine?: string;
  /** Whether the run has shown no activity for `SILENT_MS`. */
  silent?: boolean;
}

/** An item that a loop has found but not started. */
export interface WaitingItem {
  title: string;
  source: CardSource;
  repository: string;
  /** Why the item has not been started, if the loop recorded a reason. */
  reason?: string;
}

export function buildCardSource(
  loop: string | undefined,
  items: readonly Pick<ItemRef, 'url' | 'subject'>[],
): CardSource {
  const item = items.length === 1 ? items[0] : undefined;
  const { type, number } = item?.subject ?? {};
  const url = /^https?:\/\//.test(item?.url ?? '') ? item?.url : undefined;
  if (type === 'issue' || type === 'pull') return { kind: type, loop, number, url };
  return { kind: loop === undefined ? 'goal' : 'loop', loop, number, url };
}

export function buildCard(state: RunState, result: RunResult = buildRunResult(state)): Card {
  const { goal, assignment } = state.spec;
  const { children } = state.subruns;
  const step = openStep(state);
  const { id, repository, usage, opinion, summary, features, outcome, turns, items = [] } = result;
  const question = awaitedQuestion(state);
  const { name: kind, proves } = kindOf(state.spec);
  const title = items.length === 1 && !assignment?.loop?.digest ? items[0]?.title : goal.text.trim().split('\n')[0];
  return {
    version: 2,
    id,
    repository,
    usage,
    opinion,
    summary,
    features,
    outcome,
    turns,
    state: result.state,
    ...(result.landed && { landed: result.landed }),
    ...(result.notLanded && { notLanded: oneLine(result.notLanded, 300) }),
    ...(result.applied && { applied: true }),
    ...(result.pullRequest && { pullRequest: result.pullRequest }),
    ...(isReady(state) && { ready: { files: result.files.length, concerns: result.concerns.length } }),
    ...(state.spec.landing && { queue: queueOf(state) }),
    ...(result.fleet && { fleet: result.fleet }),
    title: oneLine((title ?? '').replace(/^#+ /, ''), 200),
    source: kind === 'check' || kind === 'conversation' ? { kind } : buildCardSource(result.loop, items),
    reason: oneLine(question ? gistOfQuestion(question) : result.reason, 300),
    asks: requestToPerson(state),
    doing: step && STEPS[step.kind].title,
    agent: oneLine(result.conversation ?? currentAgent(state), 120),
    failing: proves ? bestOf(state).judgement?.failing : undefined,
    failingAtStart: proves ? state.work.checkpoints[0]?.judgement?.failing : undefined,
    metric: unmetMetricText(state, result),
    budget: {
      turns: !proves || kind === 'check' || goal.plan || goal.fanout ? undefined : goal.budget.turns,
      tokens: goal.budget.tokens,
      costUsd: goal.budget.costUsd,
    },
    working: children.filter((child) => !child.result).map((child) => child.id),
    startedAt: state.time.createdAt,
    updatedAt: state.time.updatedAt,
    heardAt: state.time.activeAt,
  };
}

function currentAgent(state: RunState): string {
  const step = openStep(state);
  const role = step && roleOf(step);
  if (role) return agentFor(state, role);
  return state.agents.calls.findLast((call) => call.role !== 'verify')?.agent ?? state.spec.goal.agent;
}

function unmetMetricText({ spec }: RunState, { failures }: RunResult): string | undefined {
  const first = failures.every(({ kind }) => kind === 'metric') ? failures[0] : undefined;
  const { check, actual, expected = '' } = first ?? {};
  const name = spec.goal.metrics.find((metric) => formatMetric(metric) === check)?.name;
  return actual && oneLine(`${name} ${actual}, needs ${expected}`, 60);
}

function requestToPerson(state: RunState): Card['asks'] {
  const ending = endingOf(state);
  if (ending?.outcome !== 'needs-human') return undefined;
  if (isHeldByPerson(state)) return 'takeover';
  if (isOvertaken(state)) return 'moved-branch';
  return ending.approval?.doubts[0]?.kind ?? (awaitedQuestion(state) ? 'answer' : 'attention');
}

/** An agent explains first and asks last, and a card has room for about this much. */
const QUESTION_CHARACTERS = 110;

function gistOfQuestion(text: string): string {
  if (text.length <= QUESTION_CHARACTERS) return text;
  return text.split(/(?<=[.!?])\s+|\n+/).findLast((sentence) => sentence.trimEnd().endsWith('?')) ?? text;
}

/** The text that the board's search matches against. */
export function buildSearchText({ id, goal, loop, items = [], agent, branch }: RunResult): string {
  const itemWords = items
    .slice(0, 20)
    .flatMap(({ title, subject }) => [title, subject?.number ? `#${subject.number}` : '']);
  return [id, goal, loop, ...itemWords, agent, branch].join(' ').toLowerCase();
}

export function chooseLane({ outcome, state, source, opinion, ready, queue, updatedAt }: Card, now: number): Lane {
  if (ready && now - updatedAt < READY_MS) return 'ready';
  // What a landing has not landed is still ready, and is decided there.
  if (queue) return outcome === null && state !== 'interrupted' ? 'running' : 'done';
  if (state === 'queued') return 'todo';
  if (state === 'in-conversation') return now - updatedAt < CONVERSATION_IDLE_MS ? 'running' : 'done';
  // A loop resumes its own interrupted runs and has its own budgets, so neither case needs a person.
  const isTypedGoal = source.loop === undefined;
  if (outcome === null) return state === 'interrupted' && isTypedGoal ? 'needs-you' : 'running';
  const asksForMore = UNMET.includes(outcome) && isTypedGoal && !opinion && now - updatedAt < UNMET_NEEDS_PERSON_MS;
  return outcome === 'needs-human' || asksForMore ? 'needs-you' : 'done';
}

/** Adds the latest log line, and whether the run is silent. `output` is the latest output of the run or its subruns. */
export function withLatestOutput(card: Card, output: { at: number; line: string } | undefined, now: number): Card {
  const heardAt = Math.max(card.heardAt, output?.at ?? 0);
  return { ...card, heardAt, lastLine: output?.line, silent: card.state === 'running' && now - heardAt >= SILENT_MS };
}
