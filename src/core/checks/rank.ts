import { createHash } from 'node:crypto';
import { STAGES } from '../goal/goal.ts';
import type { Checkpoint, Ranking } from '../journal/checkpoint.ts';
import { bestOf, headOf, resultsOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { hasProvenGain } from '../metrics/open-ended.ts';
import { bestHasFeatures } from '../run/subruns/plan.ts';
import { type Assessment, assess } from './assessment.ts';
import { testId } from './findings.ts';
import { normalizeMessage } from './normalize.ts';
import { type CheckResult, type Failure, findingKey, newlyFailing, passes, resultFor } from './result.ts';
import { compareScores, type Score } from './score.ts';
import { looksLikeCrash } from './unparsed-output.ts';

const FAILURES_KEPT = 100;

/** What the proof found, beyond the results of the checks. */
export type ProofConclusion = Pick<Ranking, 'refusal' | 'setback' | 'concerns'> & {
  proven?: boolean;
  failures?: Failure[];
};

const UNCHECKED: Assessment = {
  green: false,
  checksPass: false,
  metrics: [],
  unfinished: false,
  score: [],
  failures: [],
  forJudgement: [],
  excused: [],
};

/** Ranks the latest checkpoint. `assessed` is undefined for a checkpoint that is too large to be checked. */
export function rankCheckpoint(state: RunState, assessed: Assessment | undefined, concluded: ProofConclusion): Ranking {
  const { failures: ofProof = [], ...conclusion } = concluded;
  const head = headOf(state);
  const { green, unfinished, score, excused, metrics, ...assessment } = assessed ?? UNCHECKED;
  const before = state.work.checkpoints.slice(0, -1).findLast(({ judgement }) => judgement && !judgement.refusal);
  const failures = [...assessment.failures, ...ofProof];
  const keys = new Set(failures.map(failureKey));
  const signature = createHash('sha256')
    .update([...keys].sort().join('\n'))
    .digest('hex')
    .slice(0, 12);
  const best = bestOf(state).judgement;
  const breaksFeature =
    conclusion.setback === 'features' &&
    ofProof.length > 0 &&
    best !== undefined &&
    best.setback !== 'features' &&
    bestHasFeatures(state);
  const isNoGain = conclusion.setback === 'no-gain' || (hasProvenGain(state) && !conclusion.proven);
  let order = breaksFeature || isNoGain ? 1 : compareScores(score, best?.score ?? score);
  if (order === 0 && hasOldFailureReturned(state, signature)) order = 1;
  const ranking: Ranking = {
    ...conclusion,
    proven: conclusion.proven ?? false,
    green,
    unfinished,
    score,
    excused,
    ...(metrics.length > 0 && { metrics }),
    rank: conclusion.refusal ? 'refused' : rankFromOrder(order),
    progress: false,
    failures: failures.slice(0, FAILURES_KEPT),
    failing: failures.length,
    signature,
    fixed: assessed && before ? failureKeys(state, before).filter((key) => !keys.has(key)).length : 0,
    broke: before ? brokenSince(state, resultsOf(state, before) ?? [], resultsOf(state, head) ?? []) : [],
  };
  return { ...ranking, progress: ranking.rank === 'better' || hasHiddenProgress(state, before?.judgement, ranking) };
}

/** Work with conflicts is not checked. It ranks below all work without any. */
export function rankUnresolved(state: RunState, files: readonly string[]): Ranking {
  const message = 'Its conflict is not resolved.';
  const failures = files.map((file): Failure => ({ check: 'conflicts', kind: 'unread', file, message }));
  return rankCheckpoint(state, { ...UNCHECKED, score: [STAGES.length + 1, files.length], failures }, {});
}

/** Whether work with this score would take the place of the best checkpoint. */
export function isAsGoodAsBest(state: RunState, score: Score): boolean {
  return compareScores(score, bestOf(state).judgement?.score ?? score) <= 0;
}

/**
 * Whether there is progress that the score does not show: behind a runner that stops at the first failure, or in the
 * agent's own tests.
 */
function hasHiddenProgress(state: RunState, before: Ranking | undefined, now: Ranking): boolean {
  if (!before || now.refusal || now.setback === 'no-gain' || now.fixed === 0 || now.broke.length > 0) return false;
  if (compareScores(now.score, before.score) > 0) return false;
  if (now.green) return before.unfinished;
  // A log that prints a metric changes with every value, and the score already shows whether the metric improved.
  const onlyMetrics = now.failures.every(({ kind }) => kind === 'metric' || kind === 'unread');
  if (state.spec.goal.metrics.length > 0 && onlyMetrics) return false;
  return state.work.checkpoints.every(({ judgement }) => judgement?.signature !== now.signature);
}

/**
 * Whether a failure that the run had already got past is back. This applies only where failures are known by their log
 * alone. A crash does not count as getting past a failure.
 */
function hasOldFailureReturned(state: RunState, signature: string): boolean {
  const { checkpoints, best } = state.work;
  const reached = checkpoints[best]?.judgement;
  if (!reached || reached.signature === signature || reached.failures.length === 0) return false;
  if (reached.failures.some((failure) => failure.kind !== 'unread' || looksLikeCrash(failure))) return false;
  const first = checkpoints.findIndex(({ judgement }) => judgement?.signature === signature);
  return first !== -1 && checkpoints.slice(first + 1, best + 1).some(({ judgement }) => judgement?.progress);
}

function rankFromOrder(order: number): Ranking['rank'] {
  if (order === 0) return 'level';
  return order < 0 ? 'better' : 'worse';
}

/**
 * A failure's identity. It leaves out timestamps, temporary paths and the actual value, which may differ in each run.
 */
function failureKey(failure: Failure): string {
  if (failure.kind === 'test') return `${failure.check}\0${findingKey(failure)}\0${failure.line}`;
  if (failure.kind === 'metric') return failure.check;
  return `${failure.check}\0${failure.file}\0${normalizeMessage(failure.message)}`;
}

function failureKeys(state: RunState, checkpoint: Checkpoint): string[] {
  const { failures } = assess(scoreContextOf(state, checkpoint), resultsOf(state, checkpoint) ?? []);
  return [...new Set(failures.map(failureKey))];
}

/** The tests that passed before and fail now. For a check that lists no tests, the check's name. */
function brokenSince(state: RunState, before: CheckResult[], now: CheckResult[]): string[] {
  const broken = now.flatMap((result) => {
    const earlier = resultFor(before, result.check);
    const tests = newlyFailing(earlier, result).map(testId);
    const wholeCheck = earlier && passes(earlier) && !passes(result) && result.tests.length === 0;
    return wholeCheck ? [state.spec.goal.checks[result.check]?.name ?? ''] : tests;
  });
  return broken.slice(0, FAILURES_KEPT);
}
