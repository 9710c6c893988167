import type { ActionPermission } from '../journal/action.ts';
import { type Item, type ItemRef, refOf } from './item.ts';
import type { Source } from './source.ts';

/** In the order in which trust is earned. */
export const LEVELS = ['report', 'assist', 'auto'] as const;
export type Level = (typeof LEVELS)[number];

/** What may be used in a calendar day. What is absent has no cap. */
export interface Daily {
  tokens?: number;
  costUsd?: number;
  runs?: number;
}

export type Schedule = { everyMs: number } | { cron: string; timezone?: string };

/** With none of these, a loop fires only by hand. */
export interface Triggers {
  schedule?: Schedule;
  files?: string[];
  webhook?: { secretEnv: string };
  /** GitHub's events, and how often to look for them where they do not come by webhook. */
  github?: { events: string[]; pollMs: number };
  /** Other loops hand it items. */
  handOff?: boolean;
}

/** The settings of an eval or a tuning. */
export interface TuneOrder {
  /** The loop to improve. Without one it is the config, by the runs of no loop. */
  loop?: string;
  set?: string;
  cases?: number;
  repeats?: number;
  concurrency?: number;
  agents?: string[];
}

/** A standing order, with every default filled in. */
export interface Loop {
  name: string;
  description?: string;
  on: Triggers;
  /** What becomes of slots that went by while pawl was not looking. */
  missed: 'once' | 'skip';
  /** An epoch time, or a span from when pawl first saw the loop. */
  expires?: { at: number } | { afterMs: number };
  source?: Source[];
  /** All new items go into one run. */
  digest: boolean;
  level: Level;
  /** Above `report`, its runs change code. Otherwise they only look, and propose actions. */
  edits: boolean;
  /** For items that name none. */
  branch?: string;
  /** Globs. Absent allows every branch. */
  branches?: string[];
  permits: ActionPermission[];
  priority: number;
  /** The lesser loops that wait while this one has work open: all of them, or those named. */
  hold: boolean | string[];
  daily: Daily;
  /** The dollars of `daily` are the default, which does not hold under a subscription. */
  costByDefault: boolean;
  concurrency: number;
  maxWaiting: number;
  attempts: number;
  /** A run may find nothing to change. */
  optional: boolean;
  /** A report gets the owners of the files that it names. */
  owners: boolean;
  /** Its own file says that it does without the sandbox. */
  waivesSandbox: boolean;
  /** Variables that its agents and checks get, though they would be withheld. */
  env: string[];
  /** Each of its runs is a tuning. */
  tune?: TuneOrder;
  /** The template of each run's goal. */
  text: string;
}

/** What `.pawl/config.yaml` says of all of a repository's loops together. */
export interface Shared {
  daily: Daily;
  /** Where the days of the budgets begin. Absent for the machine's own zone. */
  timezone?: string;
  maxRuns: number;
  maxWaiting: number;
}

/** What pawl remembers about a loop. */
export interface LoopState {
  firstSeenAt: number;
  /** The next slot, and the schedule that it was worked out for. */
  due?: { at: number; schedule: string };
  firedAt?: number;
  /** Why it is paused. */
  paused?: string;
  /** Slots, rejections and failures from before this time count for nothing. */
  unpausedAt?: number;
  /** The level that it was dropped to. That holds while its file still says `from`. */
  dropped?: { to: Level; from: Level; reason: string; at: number };
  /** How many items its source listed last. */
  open?: number;
  /** The first of the items that were worth a run at that time, and had none yet. */
  backlog?: { at: number; items: ItemRef[] };
  /** What polling last saw, by event. */
  seen?: Record<string, string[]>;
  /** Since when each endpoint that fails has done so. */
  outages?: Record<string, number>;
  /** Why its last fire failed. */
  error?: string;
}

/** The level at which a loop works now. */
export function levelOf({ level }: Pick<Loop, 'level'>, { dropped }: LoopState): Level {
  return dropped?.from === level ? dropped.to : level;
}

export function isBelow(level: Level, other: Level): boolean {
  return LEVELS.indexOf(level) < LEVELS.indexOf(other);
}

export function expiryOf({ expires }: Pick<Loop, 'expires'>, { firstSeenAt }: LoopState): number | undefined {
  return expires && ('at' in expires ? expires.at : firstSeenAt + expires.afterMs);
}

/** `pawl pause` with no name. */
export interface Switch {
  paused: boolean;
  /** When it was last turned. */
  at: number;
}

/** Why a loop may not start anything now, if it may not. */
export function haltOf(loop: Loop, state: LoopState, all: Switch, now: number): string | undefined {
  const expiry = expiryOf(loop, state);
  if (expiry !== undefined && now >= expiry) return `The loop expired at ${new Date(expiry).toISOString()}.`;
  if (all.paused) return 'All loops are paused. To go on: pawl unpause';
  return state.paused && `${state.paused} To go on: pawl unpause ${loop.name}`;
}

const BACKLOG_KEPT = 50;

export function backlogOf(items: readonly Item[], at: number): LoopState['backlog'] {
  return items.length > 0 ? { at, items: items.slice(0, BACKLOG_KEPT).map(refOf) } : undefined;
}
