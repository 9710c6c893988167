// A run's checkpoints with their rankings, and its actions, as `pawl show --json` and the board show them.

import { describeAction } from '../actions/rules.ts';
import type { Failure } from '../checks/result.ts';
import type { Action } from '../journal/action.ts';
import type { Checkpoint, MetricReading, Ranking } from '../journal/checkpoint.ts';
import type { Verdict } from '../journal/facts.ts';
import { endingOf, factsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { readingsOf } from '../metrics/checkpoints.ts';

const FAILURES_KEPT = 20;

export interface CheckpointDetail
  extends Pick<Checkpoint, 'turn' | 'cause' | 'by' | 'commit' | 'touched' | 'dropped'>,
    Partial<Pick<Ranking, 'rank' | 'failing' | 'fixed' | 'broke' | 'proven' | 'setback'>> {
  best: boolean;
  failures: Failure[];
  refusal?: string;
  metrics: Record<string, number>;
  /** For each noisy metric, the range of its samples. Absent if there is none. */
  spreads?: Record<string, NonNullable<MetricReading['noise']>>;
  units?: Record<string, string>;
  verdict?: Verdict;
}

export function checkpointDetails(state: RunState): CheckpointDetail[] {
  return state.work.checkpoints.map((checkpoint, at) => {
    const { turn, cause, by, commit, touched, dropped, judgement } = checkpoint;
    const { rank, failing, fixed, broke, proven, setback, refusal, failures = [] } = judgement ?? {};
    const readings = readingsOf(state, checkpoint);
    const byName = <Value>(pick: (reading: MetricReading) => Value | undefined): Record<string, Value> | undefined => {
      const entries = readings
        .map(({ metric, reading }) => [metric.name, pick(reading)])
        .filter(([, value]) => value !== undefined);
      return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    };
    return {
      turn,
      cause,
      by,
      commit,
      touched,
      dropped,
      rank,
      failing,
      fixed,
      broke,
      proven,
      setback,
      best: at === state.work.best,
      failures: failures.slice(0, FAILURES_KEPT),
      refusal: refusal?.reason,
      metrics: byName(({ value }) => value) ?? {},
      spreads: byName(({ noise }) => noise),
      units: byName(({ unit }) => unit),
      verdict: factsOf(state, checkpoint).verdict,
    };
  });
}

/** An action, with everything that a person needs to decide on it. */
export interface ActionDetail extends Action {
  does: string;
  /** The loop's program, for the kind `command`. */
  command?: string;
}

export function actionDetails(state: RunState): ActionDetail[] {
  const command = state.spec.assignment?.permits.find((permit) => permit.kind === 'command')?.run;
  return (state.delivery.actionPlan?.actions ?? []).map((action) => ({
    ...action,
    ...(action.status === 'pending' && endingOf(state)?.outcome === 'stopped' && { status: 'stale' }),
    ...(action.kind === 'command' && { command }),
    does: describeAction(action),
  }));
}
