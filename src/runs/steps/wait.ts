import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../../core/journal/steps.ts';
import type { StepContext } from '../context.ts';

/** Timers pause while a machine sleeps and rate limits do not, so the wall clock is read at this interval. */
const LOOK_MS = 1000;

export async function wait(
  { context, signal }: StepContext,
  { until }: Extract<Step, { kind: 'wait' }>,
): Promise<void> {
  while (Date.now() < until) await sleep(Math.min(LOOK_MS, until - Date.now()), undefined, { signal });
  context.journal.emit({ type: 'waited' });
}
