import type { CheckResult } from '../../../core/checks/result.ts';
import { factsOf, headOf } from '../../../core/journal/selectors.ts';
import { chooseOldTests } from '../../../core/proof/reruns/old-tests.ts';
import { allPass, checksRunning } from '../../../core/proof/reruns/results.ts';
import { recordFacts, type StepContext } from '../../context.ts';
import { rerun, rerunOnChange } from '../../exec/rerun.ts';

/** Runs the edited test files as they were at the start, and the tests that were red, on the change's code. */
export async function runOldTests(step: StepContext): Promise<void> {
  recordFacts(step.context, { oldTests: (await measure(step)) ?? 'inconclusive' });
}

/** Undefined if the tests do not work alone. The gate then has all checks run. */
async function measure(step: StepContext): Promise<CheckResult[] | undefined> {
  const { state } = step.context.journal;
  const head = headOf(state);
  const { reading } = factsOf(state, head);
  const chosen = reading && chooseOldTests(state, reading);
  if (!chosen || !head.restored) return undefined;
  const request = {
    purpose: 'old-tests',
    checks: checksRunning(state, chosen),
    chosen,
    width: 'files',
    whole: 'never',
  } as const;
  const old = await rerun(step, { ...request, tree: head.restored.tree });
  if (!old || old.whole || allPass(state, old.results)) return old?.results;

  // The failures must come from the old files, and not from the absence of the other tests.
  const deleted = head.changes.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const left = chosen.filter(({ file = '' }) => !deleted.includes(file));
  if (left.length === 0) return old.results;
  const control = await rerunOnChange(step, { ...request, chosen: left });
  return control && allPass(state, control.results) ? old.results : undefined;
}
