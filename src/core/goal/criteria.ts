import type { CheckResult } from '../checks/result.ts';
import { type Check, type Criterion, type Goal, holdoutAsCheck } from './goal.ts';

/** Reads a line such as "AC-1: Empty input is an error". The id may be in Markdown's bold. */
export function parseCriterion(line: string): Criterion | undefined {
  const [, id, text] = /^\**([A-Za-z]+-?\d+)\**\s*[:.)–—-]?\**\s+(\S.*)$/s.exec(line) ?? [];
  return id && text ? { id, text } : undefined;
}

/** What Markdown may put at the start of a line: a bullet, a number or a heading's mark, and then a checkbox. */
const LINE_MARKUP = /^\s*(?:[-*+]\s|\d+[.)]\s|#+\s)?\s*(?:\[[ x]\]\s*)?/;

/** The criteria in a goal's text: lines such as "- AC-1: Empty input is an error". */
export function criteriaInText(text: string): Criterion[] {
  return text
    .split('\n')
    .map((line) => line.replace(LINE_MARKUP, ''))
    .filter((line) => /^\**AC-?\d/.test(line))
    .flatMap((line) => parseCriterion(line.trim()) ?? []);
}

/** "AC-1" is named by "AC-1: adds", "test_ac_1_adds" and "TestAC1", and not by "AC-12" or "mac1". */
function namesCriterion(text: string, id: string): boolean {
  return spacedWords(text).includes(spacedWords(id));
}

/** The words and numbers of a text in lower case, with a space on both sides of each. */
function spacedWords(text: string): string {
  const words = text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z]+|\d+/g);
  return ` ${words?.join(' ')} `;
}

function checkCovers(check: Check, id: string): boolean {
  return check.covers?.includes(id) || namesCriterion(`${check.name} ${check.run}`, id);
}

/** The ids of the criteria that a failure affects: those that its test names, or else those that its check covers. */
export function affectedCriteria(goal: Goal, check: Check, test: string | undefined): string[] {
  const ids = goal.criteria.map(({ id }) => id);
  const named = ids.filter((id) => test !== undefined && namesCriterion(test, id));
  return named.length > 0 ? named : ids.filter((id) => checkCovers(check, id));
}

/** The criteria that no check, holdout or running test names. */
export function uncoveredCriteria(goal: Goal, results: readonly CheckResult[]): Criterion[] {
  return goal.criteria.filter(
    ({ id }) =>
      !goal.checks.some((check) => checkCovers(check, id)) &&
      !goal.holdouts.some((holdout) => checkCovers(holdoutAsCheck(holdout), id)) &&
      !results.some(({ tests }) => tests.some((test) => test.status !== 'skipped' && namesCriterion(test.name, id))),
  );
}
