import { formatMetric, metricValue } from '../checks/metrics.ts';
import { type CheckResult, resultFor, tally, testKey } from '../checks/result.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import { type Facts, factsOf, greenAtStart, type RunState, resultsOf } from '../journal/state.ts';
import { count, listOf } from '../shared/text.ts';
import { describeEdit } from './gates/protected-files.ts';

/** One part of the proof, and what pawl saw for it. */
export interface Evidence {
  part: 'clean-checkout' | 'protected-files' | 'tests-kept' | 'holdouts' | 'verifier' | 'before-and-after';
  /** `none` is for a part that this goal does not have, `pending` for one that the proof did not reach. */
  status: 'passed' | 'failed' | 'waived' | 'none' | 'pending';
  detail: string;
}

type Part = Omit<Evidence, 'part'>;
const PENDING: Part = { status: 'pending', detail: 'Not reached.' };

/** The evidence for a checkpoint. While it has no judgement yet, the parts before the verifier's have passed. */
export function evidenceFor(state: RunState, checkpoint: Checkpoint): Evidence[] {
  const facts = factsOf(state, checkpoint);
  return [
    { part: 'clean-checkout', ...cleanCheckout(state, checkpoint) },
    { part: 'protected-files', ...protectedFiles(state, checkpoint) },
    { part: 'tests-kept', ...testsKept(state, checkpoint) },
    { part: 'holdouts', ...holdouts(state, facts) },
    { part: 'verifier', ...verifier(state, facts) },
    { part: 'before-and-after', ...beforeAndAfter(state, checkpoint) },
  ];
}

function testsIn(results: readonly CheckResult[] | undefined, status: string): number {
  return (results ?? []).reduce((sum, { tests }) => sum + tests.filter((test) => test.status === status).length, 0);
}

function cleanCheckout(state: RunState, checkpoint: Checkpoint): Part {
  const { clean, worktree } = factsOf(state, checkpoint);
  const results = checkpoint.tree === state.origin.tree ? worktree : clean;
  const where = `on a clean checkout of ${checkpoint.commit.slice(0, 8)}`;
  if (!results) return PENDING;
  if (checkpoint.judgement?.green === false) return { status: 'failed', detail: `The checks fail ${where}.` };
  const passed = testsIn(results, 'passed');
  const tests = passed > 0 ? `, with ${count(passed, 'test')}` : '';
  const metrics = state.goal.metrics.map(
    (metric) => ` ${formatMetric(metric)} holds at ${metricValue(metric, results)}.`,
  );
  const checks = state.goal.checks.filter(({ judgement }) => !judgement).map(({ name }) => `"${name}"`);
  return { status: 'passed', detail: `${listOf(checks)} passed ${where}${tests}.${metrics.join('')}` };
}

function protectedFiles(state: RunState, checkpoint: Checkpoint): Part {
  const { protectedEdits, judgement, restored } = checkpoint;
  if (protectedEdits.length === 0) return { status: 'passed', detail: 'No protected file was edited.' };
  const edited = `Edited: ${listOf(protectedEdits.map(describeEdit), 20)}.`;
  if (factsOf(state, checkpoint).waived?.includes('tests'))
    return { status: 'waived', detail: `${edited} A person approved.` };
  if (judgement?.refusal?.kind === 'protected') return { status: 'failed', detail: judgement.refusal.reason };
  if (judgement?.green === false) return { status: 'pending', detail: edited };
  const audited = restored ? 'The same tests pass without these edits.' : 'The start had no such tests to weaken.';
  return { status: 'passed', detail: `${edited} ${audited}` };
}

function testsKept(state: RunState, checkpoint: Checkpoint): Part {
  const atStart = testsIn(state.baseline, 'passed') + testsIn(state.baseline, 'failed');
  const { judgement, releasedTests } = checkpoint;
  if (atStart === 0) return { status: 'none', detail: 'No test was seen by name at the start.' };
  if (factsOf(state, checkpoint).waived?.includes('tests'))
    return { status: 'waived', detail: 'A person approved the change to the tests.' };
  if (judgement?.refusal?.kind === 'vanished') return { status: 'failed', detail: judgement.refusal.reason };
  if (judgement?.green === false || judgement?.refusal) return PENDING;
  const except = releasedTests?.length ? ', but for those in unprotected files' : '';
  return { status: 'passed', detail: `The ${count(atStart, 'test')} seen at the start still ran${except}.` };
}

function holdouts({ goal }: RunState, { failedHoldouts }: Facts): Part {
  if (goal.holdouts.length === 0) return { status: 'none', detail: 'The goal has none.' };
  if (!failedHoldouts) return PENDING;
  if (failedHoldouts.length === 0)
    return { status: 'passed', detail: `${count(goal.holdouts.length, 'holdout')} passed.` };
  return {
    status: 'failed',
    detail: `Of ${goal.holdouts.length}, number ${listOf(failedHoldouts.map((index) => String(index + 1)))} failed.`,
  };
}

function verifier({ goal }: RunState, { verdict, silences, waived }: Facts): Part {
  if (goal.verifier === null) {
    const unchecked = goal.constraints.length > 0 ? ', so nobody answered for the constraints' : '';
    return { status: 'none', detail: `The goal has none${unchecked}.` };
  }
  if (waived?.includes('verifier')) return { status: 'waived', detail: 'A person approved in its place.' };
  if (!verdict) return silences ? { status: 'failed', detail: 'It gave no verdict.' } : PENDING;
  const answers = verdict.constraints.map(
    ({ constraint, kept, why }) => `"${constraint}" was ${kept ? 'kept' : 'broken'}: ${why}`,
  );
  const approved = verdict.verdict === 'approve';
  const detail = [approved ? 'It approved.' : 'It rejected the change.', ...verdict.reasons, ...answers].join('\n');
  return { status: approved ? 'passed' : 'failed', detail };
}

/** Whether anything tells the change from the base. */
function beforeAndAfter(state: RunState, checkpoint: Checkpoint): Part {
  if (checkpoint.judgement?.green === false) return PENDING;
  if (greenAtStart(state)) {
    const { failOnBase = [] } = factsOf(state, checkpoint);
    if (failOnBase.length > 0)
      return { status: 'passed', detail: `New tests fail on the base: ${listOf(failOnBase)}.` };
    return { status: 'none', detail: 'The checks passed before any work, and no new test fails on the base.' };
  }
  const now = resultsOf(state, checkpoint) ?? [];
  const turned = (state.baseline ?? []).flatMap((start) => {
    const passing = tally(resultFor(now, start.check), 'passed');
    return start.tests.filter((test) => test.status === 'failed' && passing.has(testKey(test)));
  });
  const what = turned.length > 0 ? count(turned.length, 'test') : 'The checks';
  return { status: 'passed', detail: `${what} failed on the base and ${turned.length === 1 ? 'passes' : 'pass'} now.` };
}
