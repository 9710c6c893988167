// Reads and parses the files of the latest checkpoint, for the rules in `core/proof/reading` and `core/proof/shortcuts`.

import type { Concern } from '../../../core/journal/concern.ts';
import type { ChangeReading, EditedTestFile, SupportFile } from '../../../core/journal/reading.ts';
import { greenAtStart, headOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { goalTextsOf } from '../../../core/proof/concerns/rulings.ts';
import { findEditedTests } from '../../../core/proof/reading/edited-tests.ts';
import { type ChangedText, changedLines } from '../../../core/proof/reading/excerpt.ts';
import { changesSharedCode } from '../../../core/proof/reading/shared-code.ts';
import { asSupportFile, maySupportTests, nameToSearch } from '../../../core/proof/reading/support-files.ts';
import { findSuppressions } from '../../../core/proof/reading/suppressions.ts';
import { redChecks, redTests } from '../../../core/proof/reruns/fixed-tests.ts';
import { holdsTests } from '../../../core/proof/reruns/narrowing.ts';
import { findDeletedCode } from '../../../core/proof/shortcuts/deleted-code.ts';
import { findShortcuts, type ParsedChange } from '../../../core/proof/shortcuts/index.ts';
import { findOutsideLinks } from '../../../core/proof/shortcuts/outside-path.ts';
import { indexTestLiterals } from '../../../core/proof/shortcuts/test-literals.ts';
import { isUnprotected, testKind } from '../../../core/protect/patterns.ts';
import { languageOf } from '../../../core/source/languages.ts';
import type { SourceText } from '../../../core/source/mutations.ts';
import type { ParsedFile } from '../../../core/source/syntax.ts';
import { PARSED_CHARACTERS, parseSource } from '../../../syntax/parse.ts';
import {
  entryObjectId,
  filesWithText,
  listFiles,
  readObjectSizes,
  readObjects,
  readVersions,
} from '../../../workspace/git/objects.ts';
import { type RunContext, recordFacts, type StepContext } from '../../context.ts';

const MOST_EDITED_TESTS = 2000;
/** The most files to read beside the changed ones, for one question. */
const MOST_OTHER_FILES = 200;

interface Change extends ChangedText {
  parsed: ParsedChange;
}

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

/** Whether a file is a test or serves the checks. A file that is protected only in some keys does not count. */
function isTestSide(state: RunState, path: string): boolean {
  return testKind(path) !== undefined || headOf(state).protectedEdits.some((edit) => edit.path === path && !edit.keys);
}

/** Files that are binary, or too large to parse, are left out. Secrets are masked, because excerpts are stored. */
async function readChanges({ repository, journal, mask }: RunContext): Promise<Change[]> {
  const { state } = journal;
  const withLines = headOf(state).changes.filter(({ path, added, removed }) => added + removed > 0 || languageOf(path));
  const sizes =
    withLines.length > 0
      ? await readObjectSizes(
          repository,
          withLines.map(({ entry }) => entryObjectId(entry)),
        )
      : [];
  const small = withLines.filter((_, at) => !((sizes[at] ?? 0) > 4 * PARSED_CHARACTERS));
  const changes: Change[] = [];
  for (const { path, ...texts } of await readVersions(repository, state.spec.origin.tree, small)) {
    const before = mask(texts.before);
    const after = mask(texts.after);
    const parsed = {
      before: await parseSource({ file: path, text: before }),
      after: await parseSource({ file: path, text: after }),
    };
    changes.push({ path, before, after, parsed });
  }
  return changes;
}

function describeTestFile({ path, before, after, parsed }: Change): EditedTestFile {
  return {
    file: path,
    holdsTests: testKind(path) !== 'fixture' && holdsTests({ file: path, text: before || after }),
    changesSharedCode: changesSharedCode(parsed),
    ...changedLines(before, after),
  };
}

async function findSigns(context: RunContext, changes: Change[], withTests: Change[]): Promise<Concern[]> {
  const { state } = context.journal;
  const sources = changes.filter(({ path, parsed }) => parsed.after && (!isTestSide(state, path) || testKind(path)));
  if (sources.length === 0) return [];
  const changedTests = withTests.flatMap(({ parsed }) => parsed.after ?? []);
  const tests = indexTestLiterals([...changedTests, ...(await parseRedTests(context))]);
  const given = { tests, goalText: goalTextsOf(state).join('\n'), redAtStart: !greenAtStart(state) };
  return findShortcuts(
    sources.map(({ parsed }) => parsed),
    given,
  );
}

/** The files of the tests that were red at the start, and the check scripts. */
async function parseRedTests(context: RunContext): Promise<ParsedFile[]> {
  const { state } = context.journal;
  const red = redChecks(state);
  const tests = red.flatMap((start) => redTests(state, start));
  const unplaced = tests.flatMap(({ file, name }) => (file && testKind(file) ? [] : (name.split(' > ')[0] ?? [])));
  const found = await filesWithText(context.repository, state.spec.origin.tree, unplaced.slice(0, 50));
  const reported = red.flatMap(({ findings }) => findings.flatMap(({ file }) => file ?? []));
  const files = [...tests.flatMap(({ file }) => file ?? []), ...reported, ...found].filter(
    (file) => testKind(file) === 'test' || file.endsWith('.rs'),
  );
  const scripts = red.length > 0 || state.spec.goal.metrics.length > 0 ? state.spec.checkScripts.scripts : [];
  const parsed: ParsedFile[] = [];
  for (const source of await readFiles(context, state.spec.origin.tree, [...new Set([...files, ...scripts])])) {
    const file = await parseSource(source);
    if (file) parsed.push(file);
  }
  return parsed;
}

async function findSupport(context: RunContext, ofProduct: Change[]): Promise<SupportFile[]> {
  const { repository, journal } = context;
  const { goal, origin, checkScripts } = journal.state.spec;
  // A goal that names a file asks for its change.
  const candidates = ofProduct.filter(
    (change) =>
      maySupportTests(change, greenAtStart(journal.state)) &&
      !isUnprotected(goal, change.path) &&
      !goal.text.includes(change.path),
  );
  if (candidates.length === 0) return [];
  const isTest = (path: string): boolean => testKind(path) !== undefined || checkScripts.scripts.includes(path);
  const productFiles = (await listFiles(repository, origin.tree)).filter((file) => languageOf(file) && !isTest(file));
  const support: SupportFile[] = [];
  for (const change of candidates.slice(0, 20)) {
    const files = await filesWithText(repository, origin.tree, [nameToSearch(change.path)]);
    const mentioning = await readFiles(context, origin.tree, files);
    const found = asSupportFile(change, mentioning, isTest, productFiles);
    if (found) support.push(found);
  }
  return support;
}

async function readFiles(
  { repository, journal }: RunContext,
  tree: string,
  files: readonly string[],
): Promise<SourceText[]> {
  const some = files.filter((file) => !journal.state.spec.origin.hidden.includes(file)).slice(0, MOST_OTHER_FILES);
  const texts = await readObjects(
    repository,
    some.map((file) => `${tree}:${file}`),
  );
  return some.flatMap((file, at) => (texts[at] === undefined ? [] : { file, text: texts[at] }));
}
