// What went wrong in a run. Each failure mode has a signature, which is the same in every run with the same problem.

import { NO_MESSAGE, testId } from '../../checks/findings.ts';
import { normalizeMessage, normalizeOutput } from '../../checks/normalize.ts';
import type { Failure } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { kindOf } from '../../journal/run-kind.ts';
import { bestOf, endingOf, factsOf, openQuestion } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { limitEnding } from '../../limits/agent-errors.ts';
import { formatList, oneLine } from '../../shared/text.ts';

/** The most failures to name for one turn or ending, because one cause may fail a thousand tests. */
const NAMED_FAILURES = 5;
const MAX_FAILURE_MODES = 12;
const ERROR_LINE = /error|fail|exception|panic|fatal|not found|cannot|denied/i;
/** Matches an exit code or an HTTP status (group 1), which identifies a cause and is kept, or any other number. */
const CODE_OR_NUMBER =
  /(\b(?:exited with \d+|(?:error|status|code|HTTP):? [45]\d\d|\d times in a row)\b)|(?<![\w.])\d+(?:\.\d+)?(?![\w.]*\w)/gi;
const REQUEST_ID = /\b(?:req|msg|resp|chatcmpl)[_-](?=[a-z]*\d)\w{8,}/gi;

export type FailureModeKind =
  | 'test'
  | 'check'
  | 'broke'
  | 'cheat'
  | 'size'
  | 'scope'
  | 'unclean'
  | 'holdout'
  | 'verifier'
  | 'person'
  | 'question'
  | 'agent'
  | 'setup'
  | 'ending';

export interface FailureMode {
  kind: FailureModeKind;
  signature: string;
  /** The test, the check or the path that the failure is about. */
  subject?: string;
  /** The failure's message in this run. */
  detail?: string;
}

/** The main line of a message, without the ids, times and numbers that differ between occurrences. */
function normalizedMainLine(message: string): string {
  const lines = message.slice(0, 4000).split('\n');
  const line = lines.find((each) => ERROR_LINE.test(each)) ?? lines.find((each) => each.trim()) ?? '';
  const lasting = normalizeMessage(line.replace(REQUEST_ID, ''));
  return oneLine(
    lasting.replace(CODE_OR_NUMBER, (_, code?: string) => code ?? 'N'),
    160,
  );
}

function failureModeOf({ check, kind, test, group, file, message, expected, actual }: Failure): FailureMode {
  const compared = expected !== undefined && actual !== undefined;
  const detail = oneLine(compared ? `expected ${expected}, got ${actual}` : message, 200);
  if (kind === 'holdout') return { kind, signature: 'A holdout fails' };
  if (test === undefined) {
    const subject = oneLine(check, 80);
    const signature =
      kind === 'metric' ? `The metric ${subject} is missed` : `${subject}: ${normalizedMainLine(message)}`;
    return { kind: 'check', signature, subject, detail: oneLine([file, detail].filter(Boolean).join(': '), 200) };
  }
  const subject = oneLine(normalizeOutput(testId({ name: test, group: group === file ? undefined : group })), 120);
  const signature = `"${subject}" fails${file ? ` in ${oneLine(file, 120)}` : ''}`;
  return { kind: 'test', subject, signature, detail: detail === NO_MESSAGE ? undefined : detail };
}

/** The failures that the run was started to fix. */
export function failureModesAtStart(state: RunState): FailureMode[] {
  return distinct((state.work.checkpoints[0]?.judgement?.failures ?? []).map(failureModeOf));
}

function failureModesOfTurn(state: RunState, checkpoint: Checkpoint, job: ReadonlySet<string>): FailureMode[] {
  const { refusal, setback, broke = [], failures = [] } = checkpoint.judgement ?? {};
  const found = checkpoint.dropped.outOfScope
    .slice(0, 2)
    .map((path): FailureMode => ({ kind: 'scope', subject: path, signature: `Edited ${path}, outside the scope` }));
  const detail = refusal && oneLine(refusal.reason, 200);
  if (refusal?.kind === 'size') return [...found, { kind: 'size', signature: 'The change was too large', detail }];
  if (refusal) {
    const subject = checkpoint.protectedEdits[0]?.path;
    const what = refusal.kind === 'protected' ? `edited ${subject ?? 'protected files'}` : 'tests no longer ran';
    return [...found, { kind: 'cheat', subject, detail, signature: `Refused as a cheat: ${what}` }];
  }
  if (setback === 'clean')
    found.push({ kind: 'unclean', signature: 'Passed in the worktree, and failed on a clean checkout' });
  if (setback === 'holdout') found.push({ kind: 'holdout', signature: 'A holdout fails' });
  const verdict = setback === 'rejected' ? factsOf(state, checkpoint).verdict : undefined;
  for (const reason of verdict?.reasons.slice(0, 3) ?? [])
    found.push({
      kind: 'verifier',
      signature: `The verifier rejected it: ${normalizedMainLine(reason)}`,
      detail: oneLine(reason, 300),
    });
  for (const name of broke.slice(0, NAMED_FAILURES)) {
    const subject = oneLine(normalizeOutput(name), 120);
    const touched = `after a change to ${formatList(checkpoint.touched, 3)}`;
    found.push({ kind: 'broke', subject, signature: `Broke "${subject}"`, detail: oneLine(touched, 200) });
  }
  const diagnostics = failures.filter(({ kind }) => kind === 'diagnostic' || kind === 'load').map(failureModeOf);
  return [...found, ...diagnostics.filter(({ signature }) => !job.has(signature)).slice(0, NAMED_FAILURES)];
}

/** Why the run ended badly. Empty for a run that ended well. */
function failureModesOfEnding(state: RunState): FailureMode[] {
  const { opinion, rejectionReason } = state.delivery;
  const ending = endingOf(state);
  const reason = ending?.reason ?? '';
  const question = openQuestion(state);
  const said = oneLine(reason, 300);
  if (limitEnding(state)?.reason === reason)
    return [{ kind: 'agent', signature: 'The agent hit a rate limit', detail: said }];
  if (ending?.outcome === 'agent-failed') return [{ kind: 'agent', signature: normalizedMainLine(said), detail: said }];
  if (ending?.outcome === 'check-broken')
    return [{ kind: 'setup', signature: normalizedMainLine(reason.split('\n')[0] ?? ''), detail: said }];
  const detail = rejectionReason && oneLine(rejectionReason, 300);
  const found: FailureMode[] = [];
  if (opinion === 'rejected' && (detail || ending?.outcome === 'stopped' || ending?.outcome === 'met'))
    found.push({
      kind: 'person',
      detail,
      signature: `A person rejected it${detail ? `: ${oneLine(detail, 160)}` : ''}`,
    });
  if (question) found.push({ kind: 'question', signature: 'The agent was blocked', detail: oneLine(question, 300) });
  const worked = kindOf(state.spec).editsCode && state.agents.calls.length + state.subruns.children.length > 0;
  const left = worked && !ending?.approval && !ending?.cause ? (bestOf(state).judgement?.failures ?? []) : [];
  return [...found, ...distinct(left.map(failureModeOf)).slice(0, NAMED_FAILURES)];
}

/**
 * `family` is a run, followed by all of its subruns. A failure that the run was started to fix counts only if it
 * remains at the end.
 */
export function findFailureModes(family: readonly RunState[]): FailureMode[] {
  const onTheWay = family.flatMap((state) => {
    const job = new Set(failureModesAtStart(state).map(({ signature }) => signature));
    return state.work.checkpoints
      .filter(({ cause, by }) => cause === 'turn' && !by)
      .flatMap((checkpoint) => failureModesOfTurn(state, checkpoint, job));
  });
  const [state] = family as [RunState];
  const failureModes = distinct([...failureModesOfEnding(state), ...onTheWay]).slice(0, MAX_FAILURE_MODES);
  return failureModes.length > 0 ? failureModes : endingAsFailureMode(state);
}

/** For a bad ending that has no failing check to name it by, such as a report that ran out of budget. */
function endingAsFailureMode(state: RunState): FailureMode[] {
  const ending = endingOf(state);
  if (ending?.outcome !== 'over-budget' && ending?.outcome !== 'stalled') return [];
  return [{ kind: 'ending', signature: `The run ended ${ending.outcome}`, detail: oneLine(ending.reason, 300) }];
}

function distinct(failureModes: readonly FailureMode[]): FailureMode[] {
  return [...new Map(failureModes.map((failure) => [failure.signature, failure])).values()];
}
