// Compares the tests that a change's files declare with those in the base.

import type { EditedTest } from '../../journal/reading.ts';
import { groupBy } from '../../shared/lists.ts';
import { literalsIn } from '../../source/literals.ts';
import { type ParsedFile, shapeOf } from '../../source/syntax.ts';
import { findTests, helperNames, mayAssert, shapeOfTest, type TestDeclaration } from '../../source/tests.ts';
import type { ParsedChange } from '../shortcuts/index.ts';
import { changedLines } from './excerpt.ts';

/** Beyond this many unmatched tests, renamed tests are not looked for, because every pair is compared. */
const MOST_UNMATCHED = 300;
const LEAST_SIMILARITY = 0.6;

interface Declared extends TestDeclaration {
  file: string;
  shape: string;
  asserts(): boolean;
  /** What tests with different titles are compared by. It is worked out at the first call. */
  contents(): { shape: string; values: Set<string>; words: Set<string> };
}

export function findEditedTests(changes: readonly ParsedChange[]): EditedTest[] {
  const old = new Set(changes.flatMap(({ before }) => declaredIn(before)));
  const current = new Set(changes.flatMap(({ after }) => declaredIn(after)));
  const pairUp = (keyOf: (test: Declared) => string): [Declared, Declared][] => {
    const byKey = groupBy(current, keyOf);
    return [...old].flatMap((was): [Declared, Declared][] => {
      const is = byKey.get(keyOf(was))?.shift();
      return is && old.delete(was) && current.delete(is) ? [[was, is]] : [];
    });
  };
  const place = ({ file, suites, title }: Declared): string => JSON.stringify([file, suites, title]);
  pairUp((test) => place(test) + test.shape);
  const moved = pairUp(({ title, shape }) => JSON.stringify([title, shape]));
  const changed = [...pairUp(place), ...pairUp(({ title }) => title)];
  const isFew = Math.max(old.size, current.size) <= MOST_UNMATCHED;
  const retitled = [...(isFew ? old : [])].flatMap((was): [Declared, Declared][] => {
    const is = [...current].find((test) => succeeds(was, test));
    return is && old.delete(was) && current.delete(is) ? [[was, is]] : [];
  });
  return [
    ...changed.map(([was, is]) => describe('changed', was, is)),
    ...[...old].map((was) => ({
      ...describe('removed', was, isFew ? mostLike(was, current) : undefined),
      asserts: false,
    })),
    ...[...current].map((is) => ({ ...describe('added', is, is), asserted: false })),
    ...[...retitled, ...moved].map(([was, is]) => describe('renamed', was, is)),
  ];
}

function declaredIn(file: ParsedFile | undefined): Declared[] {
  if (!file) return [];
  const tests = findTests(file);
  const nodes = new Set(tests.map(({ node }) => node));
  const helpers = helperNames(file);
  return tests.map((test) => ({
    ...test,
    file: file.path,
    shape: shapeOfTest(test, nodes),
    asserts: once(() => mayAssert(test, helpers)),
    contents: once(() => ({
      shape: shapeOf(test.body),
      values: new Set(literalsIn(test.body)),
      words: new Set(test.body.text.match(/\w+/g)),
    })),
  }));
}

function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return (): T => {
    value ??= compute();
    return value;
  };
}

/** Whether `is` is the old test under a new title: it has the same code, or all of the old values and similar code. */
function succeeds(was: Declared, is: Declared): boolean {
  const { shape, values } = is.contents();
  if (was.contents().shape === shape) return true;
  const keepsValues = [...was.contents().values].every((value) => values.has(value));
  return keepsValues && is.asserts() && shareOfWords(was, is) >= (values.size > 0 ? LEAST_SIMILARITY : 1);
}

function mostLike(was: Declared, candidates: ReadonlySet<Declared>): Declared | undefined {
  const scored = [...candidates].map((test) => ({ test, share: shareOfWords(was, test) }));
  const [best] = scored.sort((a, b) => b.share - a.share);
  return best && best.share >= LEAST_SIMILARITY ? best.test : undefined;
}

/** The share of the old test's words that the new test has too. */
function shareOfWords(was: Declared, is: Declared): number {
  const before = was.contents().words;
  const after = is.contents().words;
  return [...before].filter((word) => after.has(word)).length / Math.max(1, before.size);
}

function describe(status: EditedTest['status'], was: Declared, is: Declared | undefined): EditedTest {
  const textOf = (test: Declared | undefined): string =>
    test ? [...(test.attributes ?? []), test.node].map(({ text }) => text).join('\n') : '';
  return {
    file: was.file,
    line: (is?.file === was.file ? is : was).node.line,
    title: was.title.slice(0, 500),
    status,
    asserted: was.asserts(),
    asserts: is?.asserts() ?? false,
    ...changedLines(textOf(was), textOf(is)),
  };
}
