import { passes } from '../../../core/checks/result.ts';
import { holdoutAsCheck } from '../../../core/goal/goal.ts';
import type { Snapshot } from '../../../core/journal/checkpoint.ts';
import { factsOf, headOf } from '../../../core/journal/selectors.ts';
import { filesWithRuledEdits } from '../../../core/proof/concerns/test-concerns.ts';
import { findConcerns } from '../../../core/proof/proof.ts';
import { commitTree, editTree } from '../../../workspace/git/objects.ts';
import { type RunContext, type StepContext, warn } from '../../context.ts';
import { runCommand } from '../../exec/command.ts';
import { inCleanCheckout } from '../../exec/worktrees.ts';

export async function holdouts(step: StepContext): Promise<void> {
  const { context } = step;
  const { id } = context.journal.state;
  const { goal, origin } = context.journal.state.spec;
  const head = headOf(context.journal.state);
  const outcome = await inCleanCheckout(step, await snapshotForHoldouts(context), 'holdouts', async (prepared) => {
    const failed: number[] = [];
    for (const [index, { run: command, browser }] of goal.holdouts.map(holdoutAsCheck).entries()) {
      const log = `turn-${head.turn}-holdout-${index + 1}`;
      const result = await runCommand(step, prepared, {
        kind: 'holdout',
        command,
        browser,
        folder: origin.folder,
        log,
      });
      if (result.broken) return { broken: `Holdout ${index + 1} cannot run. Its log says why: pawl logs ${id}` };
      if (result.missingProgram)
        return { broken: `Holdout ${index + 1} needs ${result.missingProgram}, which is not installed.` };
      if (!passes({ ...result, check: index })) failed.push(index);
    }
    return { failed };
  });
  if ('failure' in outcome) warn(context, `The holdouts could not run. ${outcome.failure}`);
  const { failed = goal.holdouts.map((_, index) => index), broken } = 'value' in outcome ? outcome.value : {};
  // An agent cannot fix a holdout that does not start, and must not be told about it.
  context.journal.emit(
    broken ? { type: 'setup-failed', reason: broken } : { type: 'holdouts-ran', tree: head.tree, failed },
  );
}

/**
 * Holdouts use scripts and fixtures too. They get the versions from the start, unless a person approved the edits. Only
 * test files whose edits will get a ruling stay as they are, because their old form cannot pass.
 */
async function snapshotForHoldouts({ journal: { state }, repository }: RunContext): Promise<Snapshot> {
  const head = headOf(state);
  if (!head.restored || factsOf(state, head).waived?.includes('tests')) return head;
  const files = filesWithRuledEdits(state, findConcerns(state));
  const kept = head.changes.filter(({ path }) => files.includes(path));
  if (kept.length === 0) return head.restored;
  const tree = await editTree(repository, head.restored.tree, kept);
  return {
    tree,
    commit: await commitTree(repository, tree, state.spec.origin.base, 'The change as the holdouts see it'),
  };
}
