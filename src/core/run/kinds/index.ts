import type { RunKindName } from '../../journal/run-kind.ts';
import { kindOf } from '../../journal/run-kind.ts';
import type { RunState } from '../../journal/state.ts';
import { EXPERIMENT_KIND } from './experiment/index.ts';
import { GOAL_KIND } from './goal.ts';
import type { RunKind } from './kind.ts';
import { REPORT_KIND } from './report.ts';

const KINDS: Record<RunKindName, RunKind> = {
  goal: GOAL_KIND,
  report: REPORT_KIND,
  experiment: EXPERIMENT_KIND,
};

export function rulesOfKind(state: RunState): RunKind {
  return KINDS[kindOf(state.spec).name];
}
