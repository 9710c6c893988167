import type { CheckResult } from '../../../core/checks/result.ts';
import { asOneCommand } from '../../../core/diagnosis/causes.ts';
import { namesOf, type Suspect } from '../../../core/diagnosis/suspects.ts';
import type { Check } from '../../../core/goal/goal.ts';
import { headOf } from '../../../core/journal/selectors.ts';
import type { ChosenTest } from '../../../core/proof/reruns/narrowing.ts';
import { withoutCoverageFailure } from '../../../core/proof/reruns/results.ts';
import { realPath } from '../../../workspace/files.ts';
import { copyTree } from '../../../workspace/worktrees/copy-tree.ts';
import { copyFolders } from '../../../workspace/worktrees/folder-copies.ts';
import { copySiblings } from '../../../workspace/worktrees/siblings.ts';
import type { StepContext } from '../../context.ts';
import { substituteFor } from '../../exec/builds/variables.ts';
import { runCommand } from '../../exec/command.ts';
import { narrowTests, writeFileEdits } from '../../exec/narrow-tests.ts';
import { inCleanCheckout, setupRunner } from '../../exec/worktrees.ts';

export interface Trial {
  check: number;
  /** The tests to run. With none, the whole check runs. */
  chosen: readonly ChosenTest[];
  /** Whether the whole check may run if the chosen tests cannot run alone. */
  mayRunWhole: boolean;
  timeoutMs: number;
  /** A command to run in the checkout first. */
  setup?: string;
}

/**
 * Runs a check in a checkout of its own that has the `suspects`. A withheld variable gets a made-up value, and never
 * the user's. A moved variable gets a copy of its folder. Undefined if the check was not run.
 */
export async function runTrial(
  step: StepContext,
  { check, chosen, mayRunWhole, timeoutMs, setup }: Trial,
  suspects: readonly Suspect[],
): Promise<CheckResult | undefined> {
  const { state } = step.context.journal;
  const { run, report } = state.spec.goal.checks[check] as Check;
  const outcome = await inCleanCheckout(step, headOf(state), 'diagnosis', async (prepared) => {
    const { worktree } = prepared;
    const request = { chosen, width: 'files', checks: [check] };
    const narrowed = chosen.length > 0 ? await narrowTests(state, worktree, request) : undefined;
    if (!narrowed && !mayRunWhole) return undefined;
    const folder = state.spec.origin.folder;
    if (setup && (await setupRunner(step, worktree)(setup, folder))) return undefined;
    if (narrowed) writeFileEdits(worktree.root, narrowed.edits);
    await copyFolders(worktree, { included: namesOf('ignored', suspects), dependencies: [], withheld: [] });
    await copySiblings(worktree, namesOf('sibling', suspects));
    for (const from of suspects.flatMap(({ folder }) => folder ?? []))
      await copyTree(worktree, { from: realPath(from), to: substituteFor(worktree, from), keepsStats: true });

    const variables = namesOf('variable', suspects).map((name) => `export ${name}=made-up; `);
    const command =
      variables.join('') + (namesOf('direnv', suspects).length > 0 ? `direnv exec . ${asOneCommand(run)}` : run);
    const log = 'baseline-trials';
    const result = await runCommand(step, prepared, {
      kind: 'check',
      command,
      folder,
      log,
      shared: true,
      report,
      timeoutMs,
    });
    return narrowed ? withoutCoverageFailure({ ...result, check }) : { ...result, check };
  });
  return 'value' in outcome ? outcome.value : undefined;
}
