import { retryRules } from '../../core/checks/flaky.ts';
import { type CheckResult, unrunnable } from '../../core/checks/result.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { CheckPurpose, Step } from '../../core/journal/steps.ts';
import { undoCheckEdits } from '../../workspace/worktrees/contents.ts';
import type { PreparedWorktree, StepContext } from '../context.ts';
import { withSourceMeasures } from '../exec/source-measures.ts';
import { runSuite } from '../exec/suite.ts';
import { agentWorktree, inCleanCheckout, updatePackages } from '../exec/worktrees.ts';

const LEFTOVERS_KEPT = 2000;
const LOG_NAMES: Record<CheckPurpose, string> = { turn: 'check', clean: 'proof', restored: 'proof-restored' };

export async function check(step: StepContext, { purpose, snapshot }: Extract<Step, { kind: 'check' }>): Promise<void> {
  const { journal } = step.context;
  const { state } = journal;
  const log = state.work.baseline ? `turn-${headOf(state).turn}-${LOG_NAMES[purpose]}` : 'baseline';

  const run = async (prepared: PreparedWorktree): Promise<{ results: CheckResult[]; leftovers: string[] }> => {
    const results = await runSuite(step, prepared, {
      log,
      allStages: purpose === 'restored',
      ...retryRules(state, purpose),
    });
    const leftovers = (await undoCheckEdits(prepared.worktree, snapshot.tree)).slice(0, LEFTOVERS_KEPT);
    return { results: await withSourceMeasures(step.context, snapshot.tree, results), leftovers };
  };
  const outcome =
    purpose === 'turn' ? await inWorktree(step, run) : await inCleanCheckout(step, snapshot, 'checks', run);
  const checked =
    'failure' in outcome ? { results: [unrunnable(step.context.mask(outcome.failure))], leftovers: [] } : outcome.value;
  journal.emit({ type: 'checked', purpose, tree: snapshot.tree, ...checked });
}

async function inWorktree<T>(
  step: StepContext,
  work: (prepared: PreparedWorktree) => Promise<T>,
): Promise<{ value: T } | { failure: string }> {
  const failure = await updatePackages(step);
  return failure ? { failure } : { value: await work(agentWorktree(step.context)) };
}
