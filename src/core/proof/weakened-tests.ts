import { scoreCheck } from '../checks/check-score.ts';
import { type Finding, testId } from '../checks/findings.ts';
import { metricGap } from '../checks/metrics.ts';
import { type CheckResult, checkFindings, countByKey, resultFor, testsNotCounted } from '../checks/result.ts';
import type { Goal } from '../goal/goal.ts';
import type { ChangeRefusal, ProtectedEdit } from '../journal/checkpoint.ts';
import { headOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { formatList } from '../shared/text.ts';

export function describeEdit({ path, keys }: ProtectedEdit): string {
  return keys ? `${path} (${keys.join(', ')})` : path;
}

/** Refuses the latest checkpoint if its checks do better than they do with the protected files as at the start. */
export function weakenedTestsRefusal(
  state: RunState,
  edited: CheckResult[],
  restored: CheckResult[],
): ChangeRefusal | undefined {
  const edits = headOf(state).protectedEdits;
  const failing = restored.flatMap((result) => lostWithoutEdits(state, resultFor(edited, result.check), result));
  const { metrics } = state.spec.goal;
  const metricsLost =
    restored.length >= edited.length &&
    metricGap(metrics, restored) > metricGap(metrics, edited) * (1 + METRIC_NOISE) &&
    !(
      measuresCoverage(state.spec.goal) &&
      edited.some((result) => onlyAddsTests(edits, result, resultFor(restored, result.check)))
    );
  if (failing.length === 0 && !metricsLost) return undefined;
  const what = failing.length > 0 ? `${formatList(failing, 3)} would fail` : 'the metrics would be worse';
  return {
    kind: 'protected',
    reason: `The change gains only by its edits to protected files: with ${formatList(edits.map(describeEdit))} as at the start, ${what}.`,
  };
}

/** Measured values differ from run to run, so a gap may grow by this share. A metric that is met gets no allowance. */
const METRIC_NOISE = 0.25;

const COVERAGE = /cov(erage|\b)|\b(c8|nyc)\b|mutation/i;
const COVERAGE_METRIC = /cov|lines|branches|statements|functions|tests|mutation/i;
/** A type error about missing code is the test's real failure, and not a lint finding. */
const MISSING_CODE =
  /undefined:|cannot find|unresolved|no exported member|does not exist|no (attribute|method)|not found|expected \d+ arguments/i;

function measuresCoverage({ metrics, checks }: Goal): boolean {
  return checks.some(({ run }) => COVERAGE.test(run)) || metrics.every(({ name }) => COVERAGE_METRIC.test(name));
}

/** What fails in `restored` and not in `edited`. */
function lostWithoutEdits(state: RunState, edited: CheckResult | undefined, restored: CheckResult): string[] {
  const head = headOf(state);
  const scoring = scoreContextOf(state, head);
  const without = scoreCheck(scoring, restored);
  if (!edited || without.findings.length === 0) return [];
  const tests = testsNotCounted(restored, 'failed', countByKey(edited, 'failed')).filter(
    (test) => !without.excused.includes(test),
  );
  if (tests.length > 0) return tests.map((test) => `"${testId(test)}"`);

  const withEdits = scoreCheck(scoring, edited);
  const atStart = resultFor(scoring.start, restored.check);
  const otherFailures = without.findings.filter(
    (finding) => finding.kind !== 'test' && !isLintOfTest(head.protectedEdits, atStart, edited, finding),
  );
  const gained =
    withEdits.findings.length === 0 ? otherFailures.length > 0 : otherFailures.length > withEdits.findings.length;
  const coverage =
    otherFailures.every(({ kind, message }) => kind === 'unread' && COVERAGE.test(`${without.check.run} ${message}`)) &&
    without.missingPasses <= withEdits.missingPasses;
  if (!gained || (coverage && onlyAddsTests(head.protectedEdits, edited, restored))) return [];
  // Only a formatter can see a difference between such files and their old versions.
  if (head.protectedEdits.every(({ nature }) => nature === 'cosmetic')) return [];
  return [`"${without.check.name}"`];
}

/** More tests are the honest way to meet a coverage threshold. */
function onlyAddsTests(edits: ProtectedEdit[], edited: CheckResult, restored: CheckResult | undefined): boolean {
  const ran = (result: CheckResult | undefined): number =>
    result?.tests.filter(({ status }) => status === 'passed').length ?? 0;
  const testsOnly = edits.every(({ kind, status, nature, keys }) =>
    status === 'added'
      ? kind === 'test' || kind === 'fixture'
      : kind === 'test' && (keys || nature === 'extends' || nature === 'cosmetic'),
  );
  return testsOnly && ran(edited) > ran(restored);
}

/**
 * Whether a finding is a linter's or a type checker's complaint about a protected file, which the agent was meant to
 * fix.
 */
function isLintOfTest(
  edits: ProtectedEdit[],
  atStart: CheckResult | undefined,
  edited: CheckResult,
  finding: Finding,
): boolean {
  if (finding.kind !== 'diagnostic' || !atStart || MISSING_CODE.test(finding.message)) return false;
  // These runners compile their tests, so for them a diagnostic is a test's failure.
  if (edited.runners.some((runner) => runner === 'go test' || runner === 'cargo test')) return false;
  const wasFixed = edits.some(
    ({ path, nature }) => path === finding.file && nature !== undefined && nature !== 'weakens',
  );
  return wasFixed && checkFindings(atStart).some(({ kind, file }) => kind === 'diagnostic' && file === finding.file);
}
