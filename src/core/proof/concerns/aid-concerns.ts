// The concerns about suppressions and test support that the checks turned out to depend on.

import { testId } from '../../checks/findings.ts';
import { type CheckResult, checkFindings } from '../../checks/result.ts';
import type { Concern } from '../../journal/concern.ts';
import type { SupportFile, Suppression } from '../../journal/reading.ts';
import { greenAtStart } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { oneLine } from '../../shared/text.ts';
import { wasGreenAtStart } from '../green-at-start.ts';
import { redChecks } from '../reruns/fixed-tests.ts';

/** `without` are the results with the suppressions taken out. Where they blame some files, the others are left out. */
export function suppressionConcerns(suppressions: readonly Suppression[], without: readonly CheckResult[]): Concern[] {
  const findings = without.flatMap(checkFindings);
  const blamed = suppressions.filter(({ file }) => findings.some((finding) => finding.file === file));
  return (blamed.length > 0 ? blamed : suppressions).map(({ file, line, text }) => ({
    kind: 'suppression',
    file,
    line,
    detail: `The checks pass only with this new suppression. Without it, ${firstFailure(without, file)}.`,
    after: text,
  }));
}

/** `without` are the results with the files as they were at the start. */
export function supportConcerns(
  state: RunState,
  support: readonly SupportFile[],
  without: readonly CheckResult[],
): Concern[] {
  const wasTheJob = !greenAtStart(state) && !onlyGreenTestsFail(state, without);
  return support.map(({ file, before, after }) => ({
    kind: 'changed-test-support',
    file,
    detail: `Only tests use this file, and the checks pass only with its edit. Without that, ${firstFailure(without, file)}.`,
    before,
    after,
    ...(wasTheJob && { needsPerson: true }),
  }));
}

function onlyGreenTestsFail(state: RunState, results: readonly CheckResult[]): boolean {
  const failing = results.filter((result) => checkFindings(result).length > 0);
  const red = redChecks(state).map(({ check }) => check);
  const wasGreen = (result: CheckResult): boolean =>
    !red.includes(result.check) ||
    (checkFindings(result).every(({ kind }) => kind === 'test') &&
      result.tests.filter(({ status }) => status === 'failed').every(wasGreenAtStart(state, result.check)));
  return failing.length > 0 && failing.every(wasGreen);
}

function firstFailure(results: readonly CheckResult[], file: string): string {
  if (results.length === 0) return 'the checks cannot run';
  const findings = results.flatMap(checkFindings);
  const finding = findings.find((each) => each.file === file) ?? findings[0];
  if (!finding) return 'a metric misses its target';
  const what = finding.test ? `"${testId({ name: finding.test, group: finding.group })}"` : 'a check';
  return `${what} fails (${oneLine(finding.message, 200)})`;
}
