// Files that no pattern protects, and that still serve only the tests: helpers, expected data and limits.

import { posix } from 'node:path';
import type { SupportFile } from '../../journal/reading.ts';
import { languageOf } from '../../source/languages.ts';
import { linesNotIn } from '../../source/lines.ts';
import type { SourceText } from '../../source/mutations.ts';
import { referencesOf } from '../../source/references.ts';
import { type ChangedText, changedLines } from './excerpt.ts';

const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(CHANGE|HISTORY|README|LICEN[CS]E|NEWS|AUTHORS)[^/]*$|^\.github\//i;
const MANIFEST =
  /^(package(-lock)?\.json|pnpm-.*|Cargo\.toml|pyproject\.toml|pom\.xml|requirements.*|(\.?[a-z]+)?ignore)$/;
const NAMED_AS_SUPPORT =
  /(^|[^a-z])(support|testing|test-?(utils?|helpers?|lib|kit)|mocks?|fakes?|stubs?|matchers?|assert\w*|expect\w*|golden|baselines?|thresholds?|budgets?|tolerances?|limits?|answers?)([^a-z]|$)/i;
const ASSERTS =
  /(require\(|from |import )['"](node:)?(assert|chai|expect|vitest|@jest\/globals)\b|^\s*(import|from) (pytest|unittest)\b|^\s*(import )?"testing"$|\bexpect\(.*\)\.(to|not)/m;

/** Whether it is worth asking which files refer to this one. */
export function maySupportTests({ path, before, after }: ChangedText, wasGreen: boolean): boolean {
  if (before === '' || MANIFEST.test(posix.basename(path))) return false;
  // A red test must not be weakened through any file, wherever that file is.
  const isInProduct = wasGreen && /(^|\/)(src|lib|app)\//.test(path);
  const isNamedForTests = NAMED_AS_SUPPORT.test(path);
  if (languageOf(path) === undefined) return !PROSE.test(path) && (!isInProduct || /expect|golden/.test(path));
  const editsAssertion = linesNotIn(before, after).some(({ text }) => /^(self\.)?assert/.test(text));
  // Among the product's code, it takes both signs.
  return ASSERTS.test(before) || (isInProduct ? editsAssertion && isNamedForTests : editsAssertion || isNamedForTests);
}

/** The word by which other files would refer to this one. */
export function nameToSearch(path: string): string {
  const { dir, name, ext } = posix.parse(path);
  return (ext === '.go' || /^(index|__init__|mod)$/.test(name)) && dir ? posix.basename(dir) : name;
}

/**
 * A file serves only the tests if nothing else refers to it, and a test that uses it also uses code of the product.
 * Otherwise the file itself is what the test is about. `mentioning` are the files that hold `nameToSearch`.
 */
export function asSupportFile(
  change: ChangedText,
  mentioning: readonly SourceText[],
  isTest: (path: string) => boolean,
  productFiles: readonly string[],
): SupportFile | undefined {
  const { path } = change;
  const importsPackage = ({ file, text }: SourceText): boolean =>
    path.endsWith('.go') && file.endsWith('.go') && text.includes(`/${posix.dirname(path)}"`);
  const isData = languageOf(path) === undefined;
  // The product may load data, such as a template, by its name alone.
  const loadsByName = ({ text }: SourceText): boolean =>
    isData && ['"', "'"].some((quote) => text.includes(quote + nameToSearch(path) + quote));
  const users = mentioning.filter(
    (source) =>
      source.file !== path &&
      !PROSE.test(source.file) &&
      (referencesOf(source)(path) || importsPackage(source) || loadsByName(source)),
  );
  if (users.some(({ file }) => !isTest(file))) return undefined;
  const testsProduct = (test: SourceText): boolean => {
    const refersTo = referencesOf(test);
    return productFiles.some((file) => file !== path && refersTo(file));
  };
  const isNamedData = isData && NAMED_AS_SUPPORT.test(path) && users.length > 0;
  if (!isNamedData && !users.some(testsProduct)) return undefined;
  return { file: path, usedBy: users.map(({ file }) => file), ...changedLines(change.before, change.after) };
}
