// The step that records what the source of the latest checkpoint shows.

import type { ChangeReading, EditedTestFile } from '../../../core/journal/reading.ts';
import { greenAtStart, headOf } from '../../../core/journal/selectors.ts';
import { findEditedTests } from '../../../core/proof/reading/edited-tests.ts';
import { changedLines } from '../../../core/proof/reading/excerpt.ts';
import { changesSharedCode } from '../../../core/proof/reading/shared-code.ts';
import { findSuppressions } from '../../../core/proof/reading/suppressions.ts';
import { holdsTests } from '../../../core/proof/reruns/narrowing.ts';
import { findDeletedCode } from '../../../core/proof/shortcuts/deleted-code.ts';
import { findOutsideLinks } from '../../../core/proof/shortcuts/outside-path.ts';
import { testKind } from '../../../core/protect/patterns.ts';
import { languageOf } from '../../../core/source/languages.ts';
import { recordFacts, type StepContext } from '../../context.ts';
import { type Change, isTestSide, readChanges } from './changed-files.ts';
import { findSigns } from './find-signs.ts';
import { findSupport } from './find-support.ts';

const MOST_EDITED_TESTS = 2000;

export async function readChange({ context }: StepContext): Promise<void> {
  const { state } = context.journal;
  const redAtStart = !greenAtStart(state);
  const changes = await readChanges(context);
  const ofTests = changes.filter(({ path }) => isTestSide(state, path));
  const ofProduct = changes.filter(({ path }) => !isTestSide(state, path));
  const withTests = changes.filter(({ path }) => isTestSide(state, path) || path.endsWith('.rs'));
  const tests = findEditedTests(withTests.map(({ parsed }) => parsed));
  const testFiles = withTests.filter(
    (change) => ofTests.includes(change) || tests.some(({ file }) => file === change.path),
  );
  const reading: ChangeReading = {
    tests: tests.slice(0, MOST_EDITED_TESTS),
    testFiles: testFiles.map(describeTestFile),
    signs: [
      ...(await findSigns(context, changes, withTests)),
      ...findOutsideLinks(headOf(state).changes, changes),
      ...findDeletedCode(
        state,
        ofProduct.filter(({ path }) => languageOf(path) !== undefined),
      ),
    ],
    suppressions: changes.flatMap((change) => findSuppressions(change, redAtStart)),
    support: await findSupport(context, ofProduct),
  };
  recordFacts(context, { reading });
}

function describeTestFile({ path, before, after, parsed }: Change): EditedTestFile {
  return {
    file: path,
    holdsTests: testKind(path) !== 'fixture' && holdsTests({ file: path, text: before || after }),
    changesSharedCode: changesSharedCode(parsed),
    ...changedLines(before, after),
  };
}
