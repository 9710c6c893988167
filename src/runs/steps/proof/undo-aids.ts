import { type CheckResult, resultFor } from '../../../core/checks/result.ts';
import type { Concern } from '../../../core/journal/concern.ts';
import type { SupportFile, Suppression } from '../../../core/journal/reading.ts';
import { factsOf, greenAtStart, headOf, resultsOf, scoreContextOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { metricsOfChecks, metricsWorseInRerun } from '../../../core/metrics/reruns.ts';
import { supportConcerns, suppressionConcerns } from '../../../core/proof/concerns/aid-concerns.ts';
import { withoutSuppressions } from '../../../core/proof/reading/suppressions.ts';
import { allPass } from '../../../core/proof/reruns/results.ts';
import { changesBetween, editTree } from '../../../workspace/git/objects.ts';
import { recordFacts, type StepContext } from '../../context.ts';
import { type Rerun, type RerunRequest, rerun, rerunOnChange } from '../../exec/rerun.ts';

/** Finds out whether the checks pass only with the change's new suppressions, or with its edits to test support. */
export async function undoAids(step: StepContext): Promise<void> {
  const { state } = step.context.journal;
  const { suppressions = [], support = [] } = factsOf(state, headOf(state)).reading ?? {};
  const neededAids = [...(await trySuppressions(step, suppressions)), ...(await trySupport(step, support))];
  recordFacts(step.context, { neededAids });
}

async function trySuppressions(step: StepContext, suppressions: Suppression[]): Promise<Concern[]> {
  if (suppressions.length === 0) return [];
  const { state } = step.context.journal;
  const edit = [...new Set(suppressions.map(({ file }) => file))].map((file) => {
    const lines = suppressions.filter((each) => each.file === file).map(({ line }) => line);
    return { file, change: (text: string): string => withoutSuppressions(text, lines) };
  });
  const request = { purpose: 'without-suppressions', tree: headOf(state).tree, checks: localChecks(state), edit };
  // Where nothing was red, no suppression can have turned it green, so the limit on whole runs holds.
  const whole = greenAtStart(state) ? 'if-allowed' : 'needed';
  const all = await rerun(step, { ...request, chosen: [], width: 'all', whole });
  const without = all ?? (whole === 'if-allowed' ? await lintOnly(step, request) : undefined);
  return without && holds(state, without.results) ? [] : suppressionConcerns(suppressions, without?.results ?? []);
}

/** Runs the checks that have no tests. The others run with one test, which still starts the linters in their commands. */
async function lintOnly(
  step: StepContext,
  request: Omit<RerunRequest, 'chosen' | 'width' | 'whole'>,
): Promise<Pick<Rerun, 'results'>> {
  const { state } = step.context.journal;
  const results: CheckResult[] = [];
  for (const check of request.checks) {
    const test = resultFor(resultsOf(state, headOf(state)) ?? [], check)?.tests.find(
      ({ status }) => status === 'passed',
    );
    const selection = {
      ...request,
      checks: [check],
      chosen: test ? [{ file: test.file, name: test.name }] : [],
      width: 'files',
    } as const;
    const run = await rerun(step, { ...selection, whole: test ? 'never' : 'needed' });
    const control =
      run && test && !allPass(state, run.results) && (await rerunOnChange(step, { ...selection, whole: 'never' }));
    if (run && (!control || allPass(state, control.results))) results.push(...run.results);
  }
  return { results };
}

async function trySupport(step: StepContext, support: SupportFile[]): Promise<Concern[]> {
  if (support.length === 0) return [];
  const { repository, journal } = step.context;
  const { state } = journal;
  const head = headOf(state);
  const undone = (await changesBetween(repository, state.spec.origin.tree, head.tree))
    .filter(({ path }) => support.some(({ file }) => file === path))
    .map(({ path, entryBefore }) => ({ path, entry: entryBefore }));
  const request = {
    purpose: 'old-test-support',
    tree: await editTree(repository, head.tree, undone),
    checks: localChecks(state),
  };
  const chosen = support.flatMap(({ usedBy }) => usedBy).map((file) => ({ file }));
  const hasMetrics = metricsOfChecks(state.spec.goal).length > 0;
  const narrow = hasMetrics ? undefined : await rerun(step, { ...request, chosen, width: 'files', whole: 'never' });
  // A failure among a few tests may come from the absence of the others.
  const isFinal = narrow && (narrow.whole || allPass(state, narrow.results));
  const without = isFinal ? narrow : await rerun(step, { ...request, chosen: [], width: 'all', whole: 'needed' });
  return without && holds(state, without.results) ? [] : supportConcerns(state, support, without?.results ?? []);
}

function localChecks({ spec }: RunState): number[] {
  return spec.goal.checks.flatMap(({ stage, browser, judgement }, at) =>
    stage === 'live' || browser || judgement ? [] : at,
  );
}

/** Whether the checks pass and the metrics hold. The checks that did not run again count with their last results. */
function holds(state: RunState, results: readonly CheckResult[]): boolean {
  const change = resultsOf(state, headOf(state)) ?? [];
  const all = change.map((last) => resultFor(results, last.check) ?? last);
  const scoring = scoreContextOf(state, headOf(state));
  return allPass(state, results) && metricsWorseInRerun(scoring, { change, rerun: all, margin: 1 }).length === 0;
}
