import { withRetriedFixesFailed } from '../../../core/checks/flaky.ts';
import { type CheckResult, resultFor } from '../../../core/checks/result.ts';
import type { Snapshot } from '../../../core/journal/checkpoint.ts';
import { headOf } from '../../../core/journal/selectors.ts';
import { chooseFixed, type Fixed, findPossibleFlakes, passingAmong } from '../../../core/proof/reruns/fixed-tests.ts';
import { mayRepeat, type Repeats, repeatsOnBase, repeatsOnChange } from '../../../core/proof/reruns/limits.ts';
import { recordFacts, type StepContext } from '../../context.ts';
import { type Rerun, type RerunRequest, rerun, rerunOnChange, WIDTHS } from '../../exec/rerun.ts';
import { runSuite } from '../../exec/suite.ts';
import { inCleanCheckout } from '../../exec/worktrees.ts';

type Selection = Omit<RerunRequest, 'tree'>;

/** Runs what went from red to green again: on the base, where it must fail, and on the change, where it must pass. */
export async function repeatFixed(step: StepContext): Promise<void> {
  const { state } = step.context.journal;
  const { origin } = state.spec;
  const fixed = findPossibleFlakes(state);
  const { selection, onBase, onChange, failedAlone } = await firstRuns(step, fixed);
  await repeat(step, { ...selection, tree: origin.tree }, repeatsOnBase(state), onBase);

  const passedAlone = new Set(onBase.flatMap(({ results }) => passingAmong(fixed, results)));
  const knownFlaky = fixed.filter(({ name }) => state.work.flaky.includes(name));
  const isSuspect = failedAlone || passedAlone.size + knownFlaky.length > 0;
  const passOnBase = await confirmOnBase(step, [...passedAlone], { commit: origin.base, tree: origin.tree });

  const whole = isSuspect ? 'needed' : 'never';
  const firstAttempts = ({ results }: Rerun): CheckResult[] =>
    results.map((result) => withRetriedFixesFailed(resultFor(state.work.baseline ?? [], result.check), result));
  const allPassed = (run: Rerun): boolean => passingAmong(fixed, firstAttempts(run)).length === fixed.length;
  const request = { ...selection, purpose: 'fixed-tests', tree: headOf(state).tree, whole } as const;
  await repeat(step, request, repeatsOnChange(state, isSuspect), onChange, allPassed);
  const passedAlways = onChange.reduce((left, run) => passingAmong(left, firstAttempts(run)), fixed);
  const names = (some: Fixed[]): string[] => [...new Set(some.map(({ name }) => name))];
  recordFacts(step.context, {
    repeats: {
      runs: onChange.length,
      passOnBase: names([...passOnBase, ...knownFlaky]),
      failAgain: names(fixed.filter((each) => !passedAlways.includes(each))),
    },
  });
}

/** Finds the narrowest way in which the tests pass on the change. A test may need the tests before it. */
async function firstRuns(
  step: StepContext,
  fixed: Fixed[],
): Promise<{ selection: Selection; onBase: Rerun[]; onChange: Rerun[]; failedAlone: boolean }> {
  const { origin } = step.context.journal.state.spec;
  const checks = [...new Set(fixed.map(({ check }) => check))];
  const selectionOf = (width: Selection['width']): Selection => ({
    purpose: 'red-tests-on-base',
    checks,
    chosen: chooseFixed(fixed),
    width,
    whole: 'if-allowed',
  });
  let failedAlone = false;
  for (const selection of WIDTHS.map(selectionOf)) {
    const base = await rerun(step, { ...selection, tree: origin.tree });
    if (!base) continue;
    if (base.whole) return { selection: selectionOf('all'), onBase: [base], onChange: [], failedAlone };
    const change = await rerunOnChange(step, { ...selection, purpose: 'fixed-tests', whole: 'never' });
    if (change && passingAmong(fixed, change.results).length === fixed.length)
      return { selection, onBase: [base], onChange: [change], failedAlone };
    failedAlone ||= Boolean(change?.results.some(({ tests }) => tests.some(({ status }) => status === 'failed')));
  }
  return { selection: selectionOf('all'), onBase: [], onChange: [], failedAlone };
}

/** Adds to `runs` for as long as the limits allow, and `goesOn` holds for every run. */
async function repeat(
  step: StepContext,
  request: RerunRequest,
  limits: Repeats,
  runs: Rerun[],
  goesOn: (run: Rerun) => boolean = () => true,
): Promise<void> {
  const times = (): number[] => runs.map(({ ms }) => ms);
  while (runs.every(goesOn) && mayRepeat(limits, times())) {
    const next = await rerun(step, request);
    if (!next) return;
    runs.push(next);
  }
}

/**
 * Those of `passed` that also pass among all tests, on a fresh checkout. The others may have passed only because a test
 * that disturbs them was off, or because of what an earlier run had built.
 */
async function confirmOnBase(step: StepContext, passed: Fixed[], base: Snapshot): Promise<Fixed[]> {
  if (passed.length === 0) return [];
  const run = {
    log: `turn-${headOf(step.context.journal.state).turn}-base-again`,
    trusted: [],
    untouched: true,
    allStages: true,
  };
  const outcome = await inCleanCheckout(step, base, 'checks', (prepared) => runSuite(step, prepared, run));
  return 'value' in outcome ? passingAmong(passed, outcome.value) : [];
}
