import type { RunKindName } from '../../journal/run-kind.ts';
import { kindOf } from '../../journal/run-kind.ts';
import type { RunState } from '../../journal/state.ts';
import { CHECK_KIND } from './check.ts';
import { CONVERSATION_KIND } from './conversation.ts';
import { EXPERIMENT_KIND } from './experiment/index.ts';
import { GOAL_KIND } from './goal.ts';
import type { RunKind } from './kind.ts';
import { COMBINATION_KIND, LANDING_KIND } from './landing.ts';
import { REPORT_KIND } from './report.ts';

const KINDS: Record<RunKindName, RunKind> = {
  goal: GOAL_KIND,
  report: REPORT_KIND,
  experiment: EXPERIMENT_KIND,
  landing: LANDING_KIND,
  combination: COMBINATION_KIND,
  check: CHECK_KIND,
  conversation: CONVERSATION_KIND,
};

export function rulesOfKind(state: RunState): RunKind {
  return KINDS[kindOf(state.spec).name];
}
