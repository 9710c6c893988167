// Gathers what the rules in `core/proof/shortcuts` need.

import type { Concern } from '../../../core/journal/concern.ts';
import { greenAtStart } from '../../../core/journal/selectors.ts';
import { goalTextsOf } from '../../../core/proof/concerns/rulings.ts';
import { redChecks, redTests } from '../../../core/proof/reruns/fixed-tests.ts';
import { findShortcuts } from '../../../core/proof/shortcuts/index.ts';
import { indexTestLiterals } from '../../../core/proof/shortcuts/test-literals.ts';
import { testKind } from '../../../core/protect/patterns.ts';
import type { ParsedFile } from '../../../core/source/syntax.ts';
import { parseSource } from '../../../syntax/parse.ts';
import { filesWithText } from '../../../workspace/git/objects.ts';
import type { RunContext } from '../../context.ts';
import { type Change, isTestSide, readFiles } from './changed-files.ts';

export async function findSigns(context: RunContext, changes: Change[], withTests: Change[]): Promise<Concern[]> {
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
