// Which faults to plant in a change, and which tests should notice them.

import { posix } from 'node:path';
import type { ChangeReading } from '../../journal/reading.ts';
import { headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { isProduct, shuffled } from '../../learning/audit/sample.ts';
import { namedAsTest, testKind } from '../../protect/patterns.ts';
import { linesNotIn } from '../../source/lines.ts';
import { findMutations, type Mutation } from '../../source/mutations.ts';
import type { ChangedText } from '../reading/excerpt.ts';
import { chooseFixed, findFixed } from './fixed-tests.ts';
import type { ChosenTest } from './narrowing.ts';
import { chooseNewTests } from './new-tests.ts';

const FAULTS_PER_LINE = 3;

/** The changed source files that faults can go into. */
export function plantableFiles(state: RunState): string[] {
  const { changes, protectedEdits } = headOf(state);
  const isProtected = (path: string): boolean => protectedEdits.some((edit) => edit.path === path && !edit.keys);
  return changes
    .filter(({ path, added }) => added > 0 && isProduct(path) && !isProtected(path))
    .map(({ path }) => path);
}

/**
 * The faults for the lines that the change wrote, the surest first, and one for each line before a second for any. The
 * same change always gives the same faults.
 */
export function faultsFor(sources: readonly ChangedText[]): Mutation[] {
  const faults = sources.flatMap(({ path, before, after }) => {
    const written = new Set(linesNotIn(after, before).map(({ number }) => number));
    return findMutations({ file: path, text: after }, FAULTS_PER_LINE).filter(({ line }) => written.has(line));
  });
  const isSecond = (fault: Mutation, at: number): boolean =>
    faults[at - 1]?.file === fault.file && faults[at - 1]?.line === fault.line;
  const ordered = (some: Mutation[]): Mutation[] =>
    shuffled(some, ({ after }) => after).sort((a, b) => a.rank - b.rank);
  return [...ordered(faults.filter((fault, at) => !isSecond(fault, at))), ...ordered(faults.filter(isSecond))];
}

/** The tests that the change wrote or fixed. If there are none, the test files that are named after its sources. */
export function chooseWitnesses(state: RunState, reading: ChangeReading, files: readonly string[]): ChosenTest[] {
  const own = [...chooseNewTests(reading), ...chooseFixed(findFixed(state, headOf(state)))];
  if (own.length > 0) return own;
  const subjects = new Set(plantableFiles(state).map((path) => posix.parse(path).name));
  const subjectOf = (file: string): string =>
    posix.parse(file).name.replace(namedAsTest(file) ? /^test[-_]|[-_.](test|spec)s?$/ : /^$/, '');
  return files.filter((file) => testKind(file) === 'test' && subjects.has(subjectOf(file))).map((file) => ({ file }));
}
