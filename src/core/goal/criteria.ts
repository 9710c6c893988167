import type { CheckResult } from '../checks/result.ts';
import { type Check, type Criterion, type Goal, holdoutAsCheck } from './goal.ts';

/** "AC-1" is named by "AC-1: adds", "test_ac_1_adds" and "TestAC1", and not by "AC-12" or "mac1". */
function names(text: string, id: string): boolean {
  const words = (source: string): string =>
    ` ${source
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+|\d+/g)
      ?.join(' ')} `;
  return words(text).includes(words(id));
}

function checkCovers(check: Check, id: string): boolean {
  return check.covers?.includes(id) || names(`${check.name} ${check.run}`, id);
}

/** The criteria that a failure stands for: those its test names, or else those its check covers. */
export function criteriaOf(goal: Goal, check: Check, test: string | undefined): string[] {
  const ids = goal.criteria.map(({ id }) => id);
  const named = ids.filter((id) => test !== undefined && names(test, id));
  return named.length > 0 ? named : ids.filter((id) => checkCovers(check, id));
}

/** The criteria that no check, holdout or running test names. */
export function uncoveredCriteria(goal: Goal, results: readonly CheckResult[]): Criterion[] {
  return goal.criteria.filter(
    ({ id }) =>
      !goal.checks.some((check) => checkCovers(check, id)) &&
      !goal.holdouts.some((holdout) => checkCovers(holdoutAsCheck(holdout), id)) &&
      !results.some(({ tests }) => tests.some((test) => test.status !== 'skipped' && names(test.name, id))),
  );
}
