import { retryRules } from '../../core/checks/flaky.ts';
import type { CheckResult } from '../../core/checks/result.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { CheckPurpose, Step } from '../../core/journal/steps.ts';
import { installPackages } from '../../workspace/packages/install.ts';
import { dependencyChange, planPackages } from '../../workspace/packages/plan.ts';
import { undoCheckEdits } from '../../workspace/worktrees/contents.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { runSuite } from '../exec/suite.ts';
import { agentWorktree, inCleanCheckout, setupRunner } from '../exec/worktrees.ts';

const LEFTOVERS_KEPT = 2000;
const LOG_NAMES: Record<CheckPurpose, string> = { turn: 'check', clean: 'proof', restored: 'proof-restored' };

export async function check(step: StepContext, { purpose, snapshot }: Extract<Step, { kind: 'check' }>): Promise<void> {
  const { journal } = step.context;
  const { state } = journal;
  const log = state.work.baseline ? `turn-${headOf(state).turn}-${LOG_NAMES[purpose]}` : 'baseline';

  const run = async (prepared: PreparedWorktree): Promise<{ results: CheckResult[]; leftovers: string[] }> => {
    const results = await runSuite(step, prepared, { log, ...retryRules(state, purpose) });
    return { results, leftovers: (await undoCheckEdits(prepared.worktree, snapshot.tree)).slice(0, LEFTOVERS_KEPT) };
  };
  const outcome =
    purpose === 'turn' ? await inWorktree(step, run) : await inCleanCheckout(step, snapshot, 'checks', run);
  const checked =
    'failure' in outcome ? { results: [unrunnable(step.context.mask(outcome.failure))], leftovers: [] } : outcome.value;
  journal.emit({ type: 'checked', purpose, tree: snapshot.tree, ...checked });
}

/** The agent may have had no way to install what it added, so the packages are brought up to date first. */
async function inWorktree<T>(
  step: StepContext,
  work: (prepared: PreparedWorktree) => Promise<T>,
): Promise<{ value: T } | { failure: string }> {
  const { repository, journal } = step.context;
  const { origin } = journal.state.spec;
  const prepared = agentWorktree(step.context);
  const head = headOf(journal.state);
  const wanted = await dependencyChange(repository, origin.tree, head.changes);
  if (wanted !== (prepared.installedFor ?? '')) {
    const plan = await planPackages(prepared.worktree, origin.folder, wanted !== '');
    const { failure, warnings } = await installPackages(prepared.worktree, plan, setupRunner(step, prepared.worktree));
    await undoCheckEdits(prepared.worktree, head.tree);
    for (const warning of warnings) warn(step.context, warning);
    prepared.installedFor = failure ? 'a failed install' : wanted;
    if (failure) return { failure };
  }
  return { value: await work(prepared) };
}

/**
 * The result for a change with which the worktree cannot be set up. It fails the first check, so the agent is told why.
 */
export function unrunnable(message: string): CheckResult {
  return {
    check: 0,
    exit: null,
    ms: 0,
    runs: 0,
    metrics: {},
    runners: [],
    tests: [],
    flaky: [],
    findings: [{ kind: 'unread', message }],
  };
}
