import { testId } from '../../../core/checks/findings.ts';
import { excusedTests } from '../../../core/checks/known-red.ts';
import { checkFindings } from '../../../core/checks/result.ts';
import { headOf } from '../../../core/journal/selectors.ts';
import { commitTree, editTree } from '../../../workspace/git/objects.ts';
import type { StepContext } from '../../context.ts';
import { runSuite } from '../../exec/suite.ts';
import { inCleanCheckout } from '../../exec/worktrees.ts';

/** Runs the change's tests against the base's code. A test that passes there too shows nothing about the change. */
export async function tryNewTests(step: StepContext): Promise<void> {
  const { journal, repository } = step.context;
  const { origin, goal } = journal.state.spec;
  const { baseline = [] } = journal.state.work;
  const head = headOf(journal.state);
  // Tests inside a source file cannot be copied to the base without that file's code.
  const paths = head.protectedEdits
    .filter(({ kind, keys }) => (kind === 'test' || kind === 'fixture') && !keys)
    .map(({ path }) => path);
  const tree = await editTree(
    repository,
    origin.tree,
    head.changes.filter(({ path }) => paths.includes(path)),
  );
  // A change that holds only tests has already passed on the base's code.
  if (tree === origin.tree || tree === head.tree)
    return journal.emit({ type: 'new-tests-tried', tree: head.tree, failOnBase: [] });

  const commit = await commitTree(repository, tree, origin.base, 'The new tests on the code of the base');
  const run = { log: `turn-${head.turn}-new-tests-on-base`, trusted: [], untouched: true };
  const outcome = await inCleanCheckout(step, { commit, tree }, 'checks', (prepared) => runSuite(step, prepared, run));
  const failOnBase = ('value' in outcome ? outcome.value : []).flatMap((result) => {
    const excused = excusedTests(goal.knownRed, baseline[result.check], result);
    const tests = result.tests.filter((test) => test.status === 'failed' && !excused.includes(test)).map(testId);
    const others = checkFindings(result).filter(({ kind }) => kind !== 'test');
    return goal.checks[result.check]?.judgement
      ? []
      : [...tests, ...others.map(({ file }) => file ?? goal.checks[result.check]?.name ?? '')];
  });
  journal.emit({ type: 'new-tests-tried', tree: head.tree, failOnBase: [...new Set(failOnBase)] });
}
