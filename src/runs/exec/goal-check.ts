// Runs one of the goal's checks once, with what its metrics need.

import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CheckResult } from '../../core/checks/result.ts';
import type { Check } from '../../core/goal/goal.ts';
import { headOf, scoreContextOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { parseBuiltIn } from '../../core/metrics/built-in.ts';
import { mayMeasureNoise } from '../../core/metrics/sampling.ts';
import { awakeMs } from '../../process/clock.ts';
import { tryMachineLock } from '../../store/machine-lock.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { runCommand, type UserCommand } from './command.ts';

const LOCK_POLL_MS = 100;
/** The holder may be suspended, and never go on. */
const LOCK_WAIT_MS = 30 * 60_000;

export interface GoalCheckRun extends Pick<UserCommand, 'log' | 'shared' | 'timeoutMs'> {
  /** The state whose goal has the check. */
  state: RunState;
  index: number;
}

export async function runGoalCheck(
  step: StepContext,
  prepared: PreparedWorktree,
  { state, index, ...options }: GoalCheckRun,
): Promise<CheckResult> {
  const { goal, origin } = state.spec;
  const { run, report, browser } = goal.checks[index] as Check;
  const command = { ...options, kind: 'check', command: run, folder: origin.folder, report, browser } as const;
  const isMeasuring = mayMeasureNoise(scoreContextOf(state, headOf(state)), index);
  const release = isMeasuring ? await waitForTurnToMeasure(step) : undefined;
  const result = await runCommand(step, prepared, command).finally(release);
  return withSizes(state, { ...result, check: index }, path.join(prepared.worktree.root, origin.folder));
}

/** Two benchmarks at once would slow each other down. The wait is not working time. */
async function waitForTurnToMeasure({ context, signal }: StepContext): Promise<(() => void) | undefined> {
  const file = path.join(context.journal.state.spec.goal.outerHome ?? context.store.home, 'measuring.lock');
  let release = tryMachineLock(file);
  if (release) return release;
  context.watcher.onActivity?.('waiting for another run to finish measuring');
  context.setWorking?.(false);
  const deadline = awakeMs() + LOCK_WAIT_MS;
  try {
    while (!release && awakeMs() < deadline) {
      await sleep(LOCK_POLL_MS, undefined, { signal });
      release = tryMachineLock(file);
    }
    if (!release) warn(context, 'Another run has been measuring for 30 minutes, so this one measures beside it.');
    return release;
  } finally {
    context.setWorking?.(true);
  }
}

async function withSizes({ spec }: RunState, result: CheckResult, folder: string): Promise<CheckResult> {
  let { metrics, metricUnits } = result;
  for (const { name } of spec.goal.metrics) {
    const builtIn = parseBuiltIn(name);
    if (builtIn?.kind !== 'size') continue;
    const bytes = await (await import('../../checks/metrics/file-size.ts')).sizeOfFiles(folder, builtIn.glob);
    if (bytes === undefined) continue;
    metrics = { ...metrics, [name]: bytes };
    metricUnits = { ...metricUnits, [name]: 'B' };
  }
  return { ...result, metrics, metricUnits };
}
