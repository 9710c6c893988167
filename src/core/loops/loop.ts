import type { ActionPermission } from '../journal/action.ts';
import { type Item, type ItemRef, toItemRef } from './item.ts';
import type { Source } from './source.ts';

/** From the least trusted to the most trusted. */
export const LEVELS = ['report', 'assist', 'auto'] as const;
export type Level = (typeof LEVELS)[number];

/** The caps for one calendar day. An absent field has no cap. */
export interface DailyCaps {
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
  /** The GitHub events that fire the loop, and how often to poll for them when no webhook delivers them. */
  github?: { events: string[]; pollMs: number };
  /** Other loops can hand items to this loop. */
  handOff?: boolean;
}

/** The settings of an eval or a tuning. */
export interface ExperimentOptions {
  /** The loop to improve. Without it, the repository's config is tuned, using the runs that belong to no loop. */
  loop?: string;
  set?: string;
  cases?: number;
  repeats?: number;
  concurrency?: number;
  agents?: string[];
}

/** A loop's settings, with every default filled in. */
export interface Loop {
  name: string;
  description?: string;
  on: Triggers;
  /** What to do about scheduled times (slots) that passed while pawl was not running. */
  missed: 'once' | 'skip';
  /** An epoch time, or a duration from when pawl first saw the loop. */
  expires?: { at: number } | { afterMs: number };
  source?: Source[];
  /** All new items go into one run. */
  digest: boolean;
  level: Level;
  /** Whether the loop's runs change code at levels above `report`. If not, they only read and propose actions. */
  edits: boolean;
  /** The branch for items that name none. */
  branch?: string;
  /** Globs for the branches that the loop may work on. If absent, every branch is allowed. */
  branches?: string[];
  permits: ActionPermission[];
  priority: number;
  /** The loops of lower priority that wait while this loop has open work: all of them, or those named. */
  hold: boolean | string[];
  daily: DailyCaps;
  /** `daily.costUsd` is the default cap, which does not apply under a subscription. */
  costByDefault: boolean;
  concurrency: number;
  maxWaiting: number;
  attempts: number;
  /** A run may find nothing to change. */
  optional: boolean;
  /** At `auto`, the verifier's ruling is enough for a changed expectation. */
  acceptChangedTests: boolean;
  /** A report lists the code owners of the files that it names. */
  owners: boolean;
  /** The loop's own file says `sandbox: false`. */
  waivesSandbox: boolean;
  /** Environment variables that the loop's agents and checks get, although pawl would normally withhold them. */
  env: string[];
  /** If set, each of the loop's runs is a tuning. */
  tune?: ExperimentOptions;
  /** The template of each run's goal. */
  text: string;
}

/** The settings in `.pawl/config.yaml` that apply to all of a repository's loops together. */
export interface SharedLoopSettings {
  daily: DailyCaps;
  /** The time zone of the daily budgets. If absent, the machine's zone is used. */
  timezone?: string;
  maxRuns: number;
  maxWaiting: number;
}

/** What pawl remembers about a loop. It is stored as JSON, so the field names must not change. */
export interface LoopState {
  firstSeenAt: number;
  /** The next slot, and the schedule that it was calculated from. */
  due?: { at: number; schedule: string };
  firedAt?: number;
  /** Why the loop is paused. */
  paused?: string;
  /** Slots, rejections and failures from before this time are ignored. */
  unpausedAt?: number;
  /** The level that the loop was dropped to. The drop applies while the loop's file still has the level `from`. */
  dropped?: { to: Level; from: Level; reason: string; at: number };
  /** How many items the loop's source listed last time. */
  open?: number;
  /** The first items that needed a run at the time `at`, and had none yet. */
  backlog?: { at: number; items: ItemRef[] };
  /** What polling last saw, by event. */
  seen?: Record<string, string[]>;
  /** When each failing endpoint began to fail. */
  outages?: Record<string, number>;
  /** Why the loop's last fire failed. */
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

/** The switch that pauses all loops. `pawl pause` without a name sets it. */
export interface PauseSwitch {
  paused: boolean;
  /** When the switch last changed. */
  at: number;
}

/** Why a loop may not start anything now, or undefined if it may. */
export function whyHalted(loop: Loop, state: LoopState, all: PauseSwitch, now: number): string | undefined {
  const expiry = expiryOf(loop, state);
  if (expiry !== undefined && now >= expiry) return `The loop expired at ${new Date(expiry).toISOString()}.`;
  if (all.paused) return 'All loops are paused. To go on: pawl unpause';
  return state.paused && `${state.paused} To go on: pawl unpause ${loop.name}`;
}

const BACKLOG_KEPT = 50;

export function backlogOf(items: readonly Item[], at: number): LoopState['backlog'] {
  return items.length > 0 ? { at, items: items.slice(0, BACKLOG_KEPT).map(toItemRef) } : undefined;
}
