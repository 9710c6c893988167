// The tests that a change adds or edits, and what they show about it.

import { type TestCase, testId } from '../../checks/findings.ts';
import { type CheckResult, checkFindings, countByKey, resultFor, testKey } from '../../checks/result.ts';
import type { TreeFacts } from '../../journal/facts.ts';
import type { ChangeReading, EditedTest } from '../../journal/reading.ts';
import type { RunState } from '../../journal/state.ts';
import { isNamedBy } from '../../source/tests.ts';
import { MOST_FAULTS } from './limits.ts';
import type { ChosenTest } from './narrowing.ts';
import { passedIn } from './results.ts';

export function writtenTests({ tests }: ChangeReading): EditedTest[] {
  return tests.filter(({ status }) => status === 'added' || status === 'changed');
}

/** The edited declaration that a reported test comes from. A nested declaration comes before the one around it. */
export function declarationOf(tests: readonly EditedTest[], { name, file }: TestCase): EditedTest | undefined {
  const named = tests.filter((test) => (file ?? test.file) === test.file && isNamedBy(test.title, name));
  return named.find(({ title }) => name.endsWith(title)) ?? named[0];
}

/** Where a file has changed outside its tests, as in a table of cases, all of its tests are chosen. */
export function chooseNewTests(reading: ChangeReading): ChosenTest[] {
  const written = writtenTests(reading);
  return reading.testFiles.flatMap(({ file, holdsTests, changesSharedCode, after }): ChosenTest[] => {
    const own = written.filter((test) => test.file === file);
    if (!holdsTests || after === '') return [];
    const isDeclared = own.length > 0 || reading.tests.some((test) => test.file === file);
    if (!isDeclared || (changesSharedCode && own.length === 0)) return file.endsWith('.rs') ? [] : [{ file }];
    return own.map(({ title }) => ({ file, name: title }));
  });
}

/**
 * The change's tests that pass in `now` and not in `base`. A test that was red anyway is left out, and so is one that
 * asserts nothing.
 */
export function failingOnBase(
  state: RunState,
  reading: ChangeReading,
  now: readonly CheckResult[],
  base: readonly CheckResult[],
): string[] {
  const written = writtenTests(reading);
  const names = base.flatMap((result) => {
    const start = resultFor(state.work.baseline ?? [], result.check);
    const seen = countByKey(start, 'passed', 'failed');
    const wasRed = countByKey(start, 'failed');
    const failed = countByKey(result, 'failed');
    const passedOnBase = passedIn(result);
    const didNotLoad = checkFindings(result).some(({ kind }) => kind !== 'test');
    const isEvidence = (test: TestCase): boolean => {
      const declared = declarationOf(written, test);
      if (wasRed.has(testKey(test)) || declared?.asserts === false) return false;
      const isNew = declared !== undefined || !seen.has(testKey(test));
      return failed.has(testKey(test)) || (didNotLoad && isNew && !passedOnBase(test));
    };
    const passing = resultFor(now, result.check)?.tests.filter(({ status }) => status === 'passed') ?? [];
    const named = [...passing, ...result.tests.filter(({ status }) => status === 'failed')];
    const passesNow = passedIn(resultFor(now, result.check));
    const found = named.filter((test) => passesNow(test) && isEvidence(test)).map(testId);
    const wasGreen = start !== undefined && checkFindings(start).length === 0;
    if (found.length > 0 || !didNotLoad || !wasGreen || passing.length > 0) return found;
    // The runner names no test, so the declarations must.
    const titles = written.filter(({ asserts }) => asserts).map(({ title }) => title);
    return written.length > 0 ? titles : [state.spec.goal.checks[result.check]?.name ?? ''];
  });
  return [...new Set(names)];
}

/** Whether enough faults were planted to say that the tests notice none. */
export function noticesNoFault({ faults }: TreeFacts): boolean {
  const { planted = [], untried = 0 } = faults ?? {};
  const triedEnough = planted.length >= MOST_FAULTS - 1 || (planted.length > 0 && untried === 0);
  return triedEnough && planted.every(({ noticed }) => !noticed);
}

/** The new tests that count as evidence of the goal. */
export function newTestEvidence(facts: TreeFacts): string[] {
  return noticesNoFault(facts) ? [] : (facts.failOnBase ?? []);
}
