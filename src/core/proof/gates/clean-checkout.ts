import { countTests } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { checkStep } from '../../journal/steps.ts';
import { readingsOf } from '../../metrics/checkpoints.ts';
import { describeValue } from '../../metrics/describe.ts';
import { formatMetric } from '../../metrics/rule.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import type { GateEvidence, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';
import { hasWorkLeft } from './work-done.ts';

/** Runs the checks on a clean checkout. Its results then replace the worktree's for all the gates. */
export const CLEAN_CHECKOUT_GATE: ProofGate<'clean-checkout'> = {
  appliesTo: 'change',
  next,
  evidence: { part: 'clean-checkout', label: 'clean checkout', position: 1, describe },
};

function next({ state, head, facts, assessment }: GateInput): Step | undefined {
  return !facts.clean && assessment.green && !hasWorkLeft(state, head) ? checkStep('clean', head) : undefined;
}

function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  const { clean, worktree } = factsOf(state, checkpoint);
  const results = checkpoint.tree === state.spec.origin.tree ? worktree : clean;
  const where = `on a clean checkout of ${checkpoint.commit.slice(0, 8)}`;
  if (!results) return NOT_REACHED;
  if (checkpoint.judgement?.green === false) return { status: 'failed', detail: `The checks fail ${where}.` };
  const passed = countTests(results, 'passed');
  const tests = passed > 0 ? `, with ${count(passed, 'test')}` : '';
  const metrics = readingsOf(state, checkpoint).map(
    ({ metric, reading }) =>
      ` ${metric.openEnded ? `${metric.name} is` : `${formatMetric(metric)} holds at`} ${describeValue(reading)}.`,
  );
  const checks = state.spec.goal.checks.filter(({ judgement }) => !judgement).map(({ name }) => `"${name}"`);
  return { status: 'passed', detail: `${formatList(checks)} passed ${where}${tests}.${metrics.join('')}` };
}
