// src/index.ts exports these types, so they must not refer to a type from a bundled package.
import type { Claim } from '../admission.ts';
import type { Spent } from '../daily-budget.ts';
import type { DailyCaps, Level } from '../loop.ts';
import type { LoopRecord } from './record.ts';
import type { Readiness } from './trust.ts';

export interface LoopNote {
  kind: 'skipped' | 'missed' | 'failed' | 'trust' | 'notice' | 'followed';
  item?: string;
  text: string;
  at: number;
}

/** A loop as `pawl loops --json` prints it. If the loop's file has never been good, only the first six fields are set. */
export interface LoopStatus {
  name: string;
  repository: string;
  /** Null for a quick loop, which has no file. */
  file: string | null;
  state: 'active' | 'running' | 'paused' | 'expired' | 'broken';
  /** Why the loop is paused or dropped to a lower level, or why its file or its last fire failed. */
  reason?: string;
  record: LoopRecord;
  description?: string;
  /** The loop's current level. `writtenLevel` is the level in its file. */
  level?: Level;
  writtenLevel?: Level;
  readiness?: Readiness;
  priority?: number;
  triggers?: string[];
  nextFireAt?: string;
  lastFireAt?: string;
  /** The loop itself is paused, whether or not all loops are. */
  pausedItself?: boolean;
  /** The id of the last run that wrote a report. */
  lastReport?: string;
  expiresAt?: string;
  today?: Spent;
  daily?: DailyCaps;
  /** The spend and the caps of all the repository's loops together, if they have such caps. */
  shared?: { today: Spent; daily: DailyCaps };
  claims?: Pick<Claim, 'kind' | 'subject' | 'run'>[];
  notes?: (Omit<LoopNote, 'at'> & { at: string })[];
}

/** `LoopStatus.reason` for a loop that is paused only because all loops are. */
export const ALL_PAUSED_REASON = 'All loops are paused.';
