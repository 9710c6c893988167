import type { SupportFile } from '../../../core/journal/reading.ts';
import { greenAtStart } from '../../../core/journal/selectors.ts';
import { asSupportFile, maySupportTests, nameToSearch } from '../../../core/proof/reading/support-files.ts';
import { isUnprotected, testKind } from '../../../core/protect/patterns.ts';
import { languageOf } from '../../../core/source/languages.ts';
import { filesWithText, listFiles } from '../../../workspace/git/objects.ts';
import type { RunContext } from '../../context.ts';
import { type Change, readFiles } from './changed-files.ts';

export async function findSupport(context: RunContext, ofProduct: Change[]): Promise<SupportFile[]> {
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
