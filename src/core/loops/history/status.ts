// The library exports these, so they may name no type of a bundled package.
import type { Claim } from '../admission.ts';
import type { Spent } from '../daily-budget.ts';
import type { Daily, Level } from '../loop.ts';
import type { LoopRecord } from './record.ts';
import type { Readiness } from './trust.ts';

export interface LoopNote {
  kind: 'skipped' | 'missed' | 'failed' | 'trust' | 'notice' | 'followed';
  item?: string;
  text: string;
  at: number;
}

/** A loop as `pawl loops --json` prints it. One whose file cannot be read has only the first five. */
export interface LoopStatus {
  name: string;
  /** Null for a quick loop. */
  file: string | null;
  state: 'active' | 'running' | 'paused' | 'expired' | 'broken';
  /** Why it is paused or dropped, or why its file or its last fire failed. */
  reason?: string;
  record: LoopRecord;
  description?: string;
  /** The level at which it works, and the one in its file. */
  level?: Level;
  writtenLevel?: Level;
  readiness?: Readiness;
  priority?: number;
  triggers?: string[];
  nextFireAt?: string;
  lastFireAt?: string;
  /** It is paused by name, whether or not all are. */
  pausedItself?: boolean;
  /** The id of the last run that wrote a report. */
  lastReport?: string;
  expiresAt?: string;
  today?: Spent;
  daily?: Daily;
  claims?: Pick<Claim, 'kind' | 'subject' | 'run'>[];
  notes?: (Omit<LoopNote, 'at'> & { at: string })[];
}
