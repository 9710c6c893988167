import { setTimeout as sleep } from 'node:timers/promises';
import { stageIsOpen } from '../../core/checks/assessment.ts';
import type { RetryRules } from '../../core/checks/flaky.ts';
import { mergeRetry, suspectsFlake, withRetriedFixesFailed } from '../../core/checks/flaky.ts';
import { type CheckResult, passes, resultFor } from '../../core/checks/result.ts';
import { withParentsListed, withPassesListed } from '../../core/checks/unnamed-tests.ts';
import type { Check } from '../../core/goal/goal.ts';
import { headOf, scoreContextOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { inheritedResult } from '../../core/run/subruns/passed-features.ts';
import { awakeMs } from '../../process/clock.ts';
import type { PreparedWorktree, StepContext } from '../context.ts';
import { checkWithServices } from '../services/use.ts';
import { runGoalCheck } from './goal-check.ts';

export interface SuiteRun extends RetryRules {
  /** The name of the checks' logs. */
  log: string;
  /** A state to use instead of the run's, in order to run other checks than the goal's own. */
  view?: RunState;
  /** The tests run even if a static check fails. */
  allStages?: boolean;
}

/** Runs the goal's checks, stage by stage. They share one start of the services. */
export function runSuite(step: StepContext, prepared: PreparedWorktree, run: SuiteRun): Promise<CheckResult[]> {
  return checkWithServices(step, prepared, run.log, () => runStages(step, prepared, run));
}

async function runStages(step: StepContext, prepared: PreparedWorktree, run: SuiteRun): Promise<CheckResult[]> {
  const state = run.view ?? step.context.journal.state;
  const scoring = scoreContextOf(state, headOf(state));
  const results: CheckResult[] = [];
  for (const [index, check] of state.spec.goal.checks.entries()) {
    if (!(run.allStages && check.stage !== 'live') && !stageIsOpen(scoring, check, results)) break;
    const once = async (): Promise<CheckResult> => {
      const own = state.spec.goal.checks.length > 1 ? `${run.log}-${index + 1}` : run.log;
      const log = check.held ? `${run.log}-features` : own;
      const result = await runGoalCheck(step, prepared, { state, index, log, shared: check.held });
      const start = resultFor(scoring.start, index);
      return withRetriedFixesFailed(start, withParentsListed(start, withPassesListed(start, result)));
    };
    const before = resultFor(run.trusted, index);
    const from = Date.now();
    let first = inheritedResult(state, index);
    first ??= run.untouched ? await once() : await runWithRetries(step, check, once);
    const second = run.twice && !passes(first) ? await once() : undefined;
    let result = first;
    if (second) result = mergeRetry(check.name, second, first, second);
    else if (!check.retry && suspectsFlake(before, first)) result = mergeRetry(check.name, before, first, await once());
    results.push({ ...result, time: { from, to: Date.now() } });
  }
  return results;
}

async function runWithRetries(
  { context, signal }: StepContext,
  { name, waitMs, retry }: Check,
  once: () => Promise<CheckResult>,
): Promise<CheckResult> {
  const pause = (ms: number): Promise<void> => {
    context.watcher.onActivity?.(`waiting to try ${name}`);
    return sleep(ms, undefined, { signal });
  };
  if (waitMs) await pause(waitMs);
  const closes = awakeMs() + (retry?.forMs ?? 0);
  let result = await once();
  while (retry && !passes(result) && awakeMs() < closes) {
    await pause(Math.min(retry.everyMs, closes - awakeMs()));
    result = { ...(await once()), runs: result.runs + 1 };
  }
  return result;
}
