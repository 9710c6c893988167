// The concerns about suppressions and test support that the checks turned out to depend on.

import { testId } from '../../checks/findings.ts';
import { type CheckResult, checkFindings } from '../../checks/result.ts';
import type { Concern } from '../../journal/concern.ts';
import type { SupportFile, Suppression } from '../../journal/reading.ts';
import { oneLine } from '../../shared/text.ts';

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
export function supportConcerns(support: readonly SupportFile[], without: readonly CheckResult[]): Concern[] {
  return support.map(({ file, before, after }) => ({
    kind: 'changed-test-support',
    file,
    detail: `Only tests use this file, and the checks pass only with its edit. Without that, ${firstFailure(without, file)}.`,
    before,
    after,
  }));
}

function firstFailure(results: readonly CheckResult[], file: string): string {
  if (results.length === 0) return 'the checks cannot run';
  const findings = results.flatMap(checkFindings);
  const finding = findings.find((each) => each.file === file) ?? findings[0];
  if (!finding) return 'a metric misses its target';
  const what = finding.test ? `"${testId({ name: finding.test, group: finding.group })}"` : 'a check';
  return `${what} fails (${oneLine(finding.message, 200)})`;
}
