// A run, or work that waits for one, as the board lists it.

import type { ApprovalReason } from '../journal/approval-reason.ts';
import type { Outcome } from '../journal/ending.ts';
import { UNMET } from '../journal/ending.ts';
import { kindOf } from '../journal/run-kind.ts';
import { bestOf, endingOf, isHeldByPerson, openStep } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { roleOf, STEPS } from '../journal/steps.ts';
import { agentFor } from '../limits/roles.ts';
import type { ItemRef } from '../loops/item.ts';
import { oneLine } from '../shared/text.ts';
import { type Activity, type RunResult, resultOf } from './result.ts';

export const LANES = ['todo', 'running', 'needs-you', 'done'] as const;
export type Lane = (typeof LANES)[number];

/** A run whose agent or check has printed nothing for this long is marked. */
export const SILENT_MS = 120_000;
/** A typed goal that ends unmet asks for a person for this long. */
export const UNMET_ASKS_MS = 86_400_000;

export interface CardSource {
  kind: 'goal' | 'issue' | 'pull' | 'loop';
  loop?: string;
  number?: number;
  url?: string;
}

export interface Card
  extends Pick<RunResult, 'id' | 'repository' | 'usage' | 'opinion' | 'summary' | 'features' | 'fleet'> {
  title: string;
  source: CardSource;
  outcome: Outcome | null;
  state?: Activity;
  reason: string;
  /** What it wants of a person. */
  asks?: ApprovalReason['kind'] | 'answer' | 'takeover';
  /** What it is doing now, and the agent that is at work or worked last. */
  doing?: string;
  agent: string;
  turns: number;
  /** Failures at its best checkpoint, and at the start. */
  failing?: number;
  failingAtStart?: number;
  /** Where only metrics are unmet, the first, as in "score 60, needs >= 90". */
  metric?: string;
  /** `turns` is absent where it holds for each feature or candidate. */
  budget: { turns?: number; tokens: number; costUsd: number | null };
  /** The runs that work for it now. */
  working: string[];
  startedAt: number;
  updatedAt: number;
  /** When it last did something, as opposed to saying that it is alive. */
  heardAt: number;
  /** While it runs: the last line of its logs, and whether that is long ago. */
  lastLine?: string;
  silent?: boolean;
}

/** An item that a loop has found and not begun. */
export interface Waiting {
  title: string;
  source: CardSource;
  repository: string;
  /** Why it has not begun, if the loop has said. */
  reason?: string;
}

export function sourceOf(loop: string | undefined, items: readonly Pick<ItemRef, 'url' | 'subject'>[]): CardSource {
  const [item] = items.length === 1 ? items : [];
  const { type, number } = item?.subject ?? {};
  const kind = type === 'issue' || type === 'pull' ? type : loop === undefined ? 'goal' : 'loop';
  return { kind, loop, number, url: /^https?:\/\//.test(item?.url ?? '') ? item?.url : undefined };
}

export function cardOf(state: RunState, result: RunResult = resultOf(state)): Card {
  const { goal, assignment } = state.spec;
  const { children } = state.subruns;
  const step = openStep(state);
  const { id, repository, usage, opinion, summary, features, outcome, turns, items = [] } = result;
  const role = step && roleOf(step);
  const reports = !kindOf(state.spec).editsCode;
  const title = items.length === 1 && !assignment?.loop?.digest ? items[0]?.title : goal.text.trim().split('\n')[0];
  return {
    id,
    repository,
    usage,
    opinion,
    summary,
    features,
    outcome,
    turns,
    state: result.state,
    ...(result.fleet && { fleet: result.fleet }),
    title: oneLine((title ?? '').replace(/^#+ /, ''), 200),
    source: sourceOf(result.loop, items),
    reason: oneLine(result.reason, 300),
    asks: asksOf(state),
    doing: step && STEPS[step.kind].title,
    agent: oneLine(
      role
        ? agentFor(state, role)
        : (state.agents.calls.findLast(({ role }) => role !== 'verify')?.agent ?? goal.agent),
      120,
    ),
    failing: reports ? undefined : bestOf(state).judgement?.failing,
    failingAtStart: reports ? undefined : state.work.checkpoints[0]?.judgement?.failing,
    metric: metricOf(result),
    budget: {
      turns: reports || goal.plan || goal.fanout ? undefined : goal.budget.turns,
      tokens: goal.budget.tokens,
      costUsd: goal.budget.costUsd,
    },
    working: children.filter((child) => !child.result).map((child) => child.id),
    startedAt: state.time.createdAt,
    updatedAt: state.time.updatedAt,
    heardAt: state.time.activeAt,
  };
}

function metricOf({ failures }: RunResult): string | undefined {
  const [first] = failures.every(({ kind }) => kind === 'metric') ? failures : [];
  const { check, actual, expected = '' } = first ?? {};
  return actual && oneLine(`${check?.slice(0, -expected.length)}${actual}, needs ${expected}`, 60);
}

function asksOf(state: RunState): Card['asks'] {
  const ending = endingOf(state);
  if (ending?.outcome !== 'needs-human') return undefined;
  return isHeldByPerson(state) ? 'takeover' : (ending.approval?.doubts[0]?.kind ?? 'answer');
}

/** What a search looks through. */
export function wordsOf({ id, goal, loop, items = [], agent, branch }: RunResult): string {
  const about = items
    .slice(0, 20)
    .flatMap(({ title, subject }) => [title, subject?.number ? `#${subject.number}` : '']);
  return [id, goal, loop, ...about, agent, branch].join(' ').toLowerCase();
}

export function laneOf({ outcome, state, source, opinion, updatedAt }: Card, now: number): Lane {
  if (state === 'queued') return 'todo';
  // A loop takes up its own interrupted runs, and has its own budgets.
  const typed = source.loop === undefined;
  if (outcome === null) return state === 'interrupted' && typed ? 'needs-you' : 'running';
  const asksForMore = UNMET.includes(outcome) && typed && !opinion && now - updatedAt < UNMET_ASKS_MS;
  return outcome === 'needs-human' || asksForMore ? 'needs-you' : 'done';
}

/** `output` is the latest that the run or one of its children wrote. */
export function withPulse(card: Card, output: { at: number; line: string } | undefined, now: number): Card {
  const heardAt = Math.max(card.heardAt, output?.at ?? 0);
  return { ...card, heardAt, lastLine: output?.line, silent: card.state === 'running' && now - heardAt >= SILENT_MS };
}
