import type { Checkpoint } from '../../../core/journal/checkpoint.ts';
import type { TreeFacts } from '../../../core/journal/facts.ts';
import type { ChangeReading } from '../../../core/journal/reading.ts';
import { factsOf, greenAtStart, headOf, resultsOf } from '../../../core/journal/selectors.ts';
import { timeoutOnBaseMs } from '../../../core/proof/reruns/limits.ts';
import { chooseNewTests, failingOnBase } from '../../../core/proof/reruns/new-tests.ts';
import { allPass, localChecksRunning } from '../../../core/proof/reruns/results.ts';
import { withRustTestsOf } from '../../../core/protect/formats/blocks.ts';
import { testKind } from '../../../core/protect/patterns.ts';
import { editTree, readVersions, type TreeEdit, writeBlob } from '../../../workspace/git/objects.ts';
import { type RunContext, recordFacts, type StepContext } from '../../context.ts';
import { rerun, rerunOnChange, WIDTHS } from '../../exec/rerun.ts';

/** Runs the change's tests against the base's code. A test that passes there too shows nothing about the change. */
export async function tryNewTests(step: StepContext): Promise<void> {
  const { state } = step.context.journal;
  const { reading } = factsOf(state, headOf(state));
  const facts = reading && (await measure(step, reading));
  recordFacts(step.context, facts ?? { failOnBase: [], baseUntried: true });
}

/** Undefined if that takes more runs of the whole suite than are allowed. */
async function measure(step: StepContext, reading: ChangeReading): Promise<TreeFacts | undefined> {
  const { state } = step.context.journal;
  const head = headOf(state);
  const tree = await baseWithNewTests(step.context, head, reading);
  const chosen = chooseNewTests(reading);
  const checks = localChecksRunning(state, chosen);
  const changesData = head.protectedEdits.some(({ kind }) => kind === 'fixture');
  const hasNothingNew = chosen.length === 0 && !changesData && reading.testFiles.every(({ holdsTests }) => holdsTests);
  // A change that holds only tests has already passed on the base's code.
  if (tree === head.tree || checks.length === 0 || hasNothingNew) return { failOnBase: [] };
  if (tree === state.spec.origin.tree) return undefined;

  for (const width of WIDTHS) {
    const request = { purpose: 'new-tests-on-base', checks, chosen, width, whole: 'if-allowed' } as const;
    const base = await rerun(step, { ...request, tree, timeoutMs: timeoutOnBaseMs(state) });
    if (!base) continue;
    if (allPass(state, base.results)) return { failOnBase: [] };
    const now = base.whole
      ? resultsOf(state, head)
      : (await rerunOnChange(step, { ...request, whole: 'never' }))?.results;
    if (!now || !(base.whole || allPass(state, now))) continue;
    const failOnBase = failingOnBase(state, reading, now, base.results);
    return failOnBase.length === 0 && greenAtStart(state) ? { failOnBase, crashesOnBase: true } : { failOnBase };
  }
  return undefined;
}

async function baseWithNewTests(
  { repository, journal }: RunContext,
  head: Checkpoint,
  reading: ChangeReading,
): Promise<string> {
  const { origin } = journal.state.spec;
  const isTestFile = (path: string): boolean =>
    testKind(path) !== undefined ||
    head.protectedEdits.some((edit) => edit.path === path && edit.kind === 'test' && !edit.keys);
  const edits: TreeEdit[] = head.changes.filter(({ path }) => isTestFile(path));
  const withTestsInside = head.changes.filter(
    ({ path, status }) =>
      status === 'changed' &&
      !isTestFile(path) &&
      path.endsWith('.rs') &&
      reading.tests.some(({ file }) => file === path),
  );
  for (const { path, before, after } of await readVersions(repository, origin.tree, withTestsInside))
    edits.push({ path, entry: `100644 ${await writeBlob(repository, withRustTestsOf(after, before))}` });
  return editTree(repository, origin.tree, edits);
}
