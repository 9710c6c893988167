// What a run's events change in its loop's tables: `loop_runs`, `attempts` and `ledger`.

import { isFollowed } from '../../forge/follow-pr.ts';
import type { JournalEntry } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';
import { dayOf, type Spent } from '../daily-budget.ts';
import type { ItemRef } from '../item.ts';
import type { Level } from '../loop.ts';
import { type LoopRunStatus, loopRunStatus } from './run-status.ts';

export interface LoopRunUpdate {
  project: string;
  loop: string;
  run: string;
  level: Level;
  status: LoopRunStatus;
  costUsd: number | null;
  pushed: string | null;
  at: number;
  /** The run has ended or a person has decided on it, and the loop must record the result. */
  hasNewResult: boolean;
  /** The run's pull request or its subject must be watched. */
  followed: boolean;
  /** The items on which the run begins an attempt. */
  attempts: ItemRef[];
  dedupeKey?: string;
  spent: (Spent & { day: string })[];
}

/**
 * `entries` are the new journal entries, which `state` already includes. Undefined for a run that belongs to no loop.
 */
export function loopRunUpdate(state: RunState, entries: readonly JournalEntry[]): LoopRunUpdate | undefined {
  const { assignment } = state.spec;
  const { actionPlan } = state.delivery;
  if (!assignment?.loop) return undefined;
  const { project, name, timezone } = assignment.loop;
  const has = (...types: JournalEntry['type'][]): boolean => entries.some(({ type }) => types.includes(type));
  return {
    project,
    loop: name,
    run: state.id,
    level: assignment.level,
    status: loopRunStatus(state),
    at: state.time.updatedAt,
    costUsd: state.agents.usage.costUsd,
    pushed: actionPlan?.actions.find(({ status, commit }) => status === 'done' && commit)?.commit ?? null,
    hasNewResult: has('ended', 'accepted', 'rejected', 'applied', 'pull-ended'),
    followed: isFollowed(state),
    dedupeKey: assignment.loop.matter,
    attempts: has('created') ? assignment.items : [],
    spent: entries.flatMap((entry) => {
      if (entry.type !== 'created' && entry.type !== 'spent') return [];
      const { tokens = 0, costUsd = 0 } = entry.type === 'spent' ? entry.spend : {};
      return { day: dayOf(entry.at, timezone), tokens, costUsd, runs: Number(entry.type === 'created') };
    }),
  };
}
