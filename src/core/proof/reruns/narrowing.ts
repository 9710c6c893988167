// How chosen tests are run alone. The check's command stays as it is, and the other tests are switched off in a throwaway
// checkout. So this works for any runner that finds its tests in files.

import { posix } from 'node:path';
import { namedAsTest } from '../../protect/patterns.ts';
import type { SourceText } from '../../source/mutations.ts';
import { referencesOf } from '../../source/references.ts';
import { ancestors, child, type ParsedFile } from '../../source/syntax.ts';
import { findTests, isNamedBy, type TestDeclaration } from '../../source/tests.ts';

/** Without `name`, all tests of the file. Without `file`, the test is searched for by its name. */
export interface ChosenTest {
  file?: string;
  name?: string;
  /** Also the tests of the files that use this file's code. */
  withUsers?: boolean;
}

export interface Narrowing {
  /** Test files that nothing needs. */
  remove: string[];
  /** Test files that must stay, with the names of their tests that should run. */
  trim: { file: string; keep: string[] }[];
}

const DECLARES_TESTS =
  /^\s*(?:(?:test|it|describe|tape?)(?:\.\w+)*\s*\(\s*['"`[]|(?:async )?def test|func (?:Test|Example)|#\[(?:\w+::)?test\b)/m;

export function holdsTests({ file, text }: SourceText): boolean {
  if (/(^|\/)(__init__|conftest)\.py$/.test(file)) return false;
  return (
    DECLARES_TESTS.test(text) || (namedAsTest(file) && !/\.(py|go|rs)$|helper|util|setup/.test(posix.basename(file)))
  );
}

/**
 * `files` is all of the test code. `commands` is the text of whatever starts the tests, and a file that it names must
 * stay. Undefined if a chosen test cannot be found.
 */
export function planNarrowing(
  files: readonly SourceText[],
  commands: string,
  chosen: readonly ChosenTest[],
): Narrowing | undefined {
  const named = ({ file }: SourceText): boolean => chosen.some((test) => test.file === file || test.name === file);
  const holders = files.filter((source) => holdsTests(source) || named(source) || isNamedLikeChosen(source, chosen));
  const located = chosen.map((test) => ({ ...test, files: locate(test, holders) }));
  if (located.some(({ files: found }) => found.length === 0)) return undefined;

  const words = new Set(commands.match(/[\w-]+/g));
  const mustStay = ({ file }: SourceText): boolean =>
    located.some((test) => test.files.includes(file)) ||
    words.has(posix.parse(file).name.split('.')[0] ?? '') ||
    /(^|\/)src\/.*\.rs$/.test(file);
  const removable = new Set(holders.filter((source) => !mustStay(source)));
  const staying = files.filter((source) => !removable.has(source));
  for (const source of staying) {
    const refersTo = referencesOf(source);
    for (const other of removable) if (refersTo(other.file) && removable.delete(other)) staying.push(other);
  }
  const trim = holders.flatMap((source) => {
    const own = located.filter((test) => test.files.includes(source.file));
    const names = own.flatMap(({ name }) => name ?? []);
    return removable.has(source) || names.length < own.length ? [] : { file: source.file, keep: names };
  });
  return { remove: [...removable].map(({ file }) => file), trim };
}

/** A script may report each file as one test, under the file's path. Its other tests are then that file's neighbours. */
function isNamedLikeChosen({ file }: SourceText, chosen: readonly ChosenTest[]): boolean {
  const { dir, ext } = posix.parse(file);
  return ext !== '' && chosen.some(({ name }) => name?.endsWith(ext) && posix.dirname(name) === dir);
}

function locate({ file, name = '', withUsers }: ChosenTest, holders: readonly SourceText[]): string[] {
  const where = (matches: (source: SourceText) => boolean): string[] =>
    holders.filter(matches).map((each) => each.file);
  const exact = where((source) => source.file === (file ?? name));
  if (withUsers && file) return [...new Set([...exact, ...where((source) => referencesOf(source)(file))])];
  if (exact.length > 0 || name === '') return exact;
  const parts = name.split(' > ').map((part) => part.replace(/(?<=\w)\[.*\]$/, ''));
  const withFirst = where(({ text }) => text.includes(parts[0] ?? name));
  const withLast = where(({ text }) => text.includes(parts.at(-1) ?? name));
  const withBoth = withFirst.filter((each) => withLast.includes(each));
  return [withBoth, withFirst, withLast].find((found) => found.length > 0) ?? [];
}

/** The file's text with all tests but those in `keep` switched off. If one of those is not declared here, none is. */
export function withOnlyTests(file: ParsedFile, keep: readonly string[], runners: readonly string[] = []): string {
  const tests = findTests(file);
  const isKept = ({ title }: TestDeclaration): boolean => keep.some((name) => isNamedBy(title, name));
  if (!keep.every((name) => tests.some(({ title }) => isNamedBy(title, name)))) return file.text;
  const needed = new Set(tests.filter(isKept).flatMap(({ node }) => [node, ...ancestors(node)]));
  const declarations = new Set(tests.map(({ node }) => node));
  const others = tests.filter(
    ({ node }) => !needed.has(node) && !ancestors(node).some((outer) => declarations.has(outer)),
  );
  const pieces: string[] = [];
  let from = 0;
  for (const { at, cut, text } of others.flatMap((test) => switchOff(file, test, runners) ?? [])) {
    pieces.push(file.text.slice(from, at), text);
    from = at + cut;
  }
  return pieces.join('') + file.text.slice(from);
}

/** The code of the test stays, so that no import becomes unused. */
function switchOff(
  { language, text }: ParsedFile,
  { node, body, attributes = [] }: TestDeclaration,
  runners: readonly string[],
): { at: number; cut: number; text: string } | undefined {
  if (language === 'js') {
    const callee = child(node, 'function')?.text ?? '';
    // Jasmine has no `it.skip`.
    if (callee === 'it' && runners.includes('jasmine')) return { at: node.start, cut: 0, text: 'x' };
    return /^(test|it|specify|tape)$/.test(callee)
      ? { at: node.start + callee.length, cut: 0, text: '.skip' }
      : undefined;
  }
  if (language === 'rust') {
    if (attributes.some((attribute) => attribute.text.startsWith('#[ignore'))) return undefined;
    const indent = text.slice(text.lastIndexOf('\n', node.start) + 1, node.start).replace(/\S.*/, '');
    return { at: node.start, cut: 0, text: `#[ignore]\n${indent}` };
  }
  // Python and Go know a test by the first letters of its name.
  const name = child(body.parent, 'name');
  return name && { at: name.start, cut: 1, text: language === 'go' ? 'X' : 'x' };
}
