// The lines that describe a run's progress, event by event. The live display, the plain display and `pawl show` all
// print these lines.

import { type CallEnd, isEditingRole, type Role } from '../../../core/journal/agent.ts';
import type { Checkpoint, Ranking } from '../../../core/journal/checkpoint.ts';
import type { JournalEntry } from '../../../core/journal/events.ts';
import { kindOf } from '../../../core/journal/run-kind.ts';
import { headOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { describeRebase } from '../../../core/landing/rebase.ts';
import { checksMs } from '../../../core/limits/budget.ts';
import { readingsOf } from '../../../core/metrics/checkpoints.ts';
import { describeReading } from '../../../core/metrics/describe.ts';
import { isOpen } from '../../../core/proof/concerns/list.ts';
import { SETBACKS } from '../../../core/proof/setbacks.ts';
import { formatList, oneLine, stripControlCharacters } from '../../../core/shared/text.ts';
import { count, formatDuration } from '../../../core/shared/units.ts';
import type { Style } from '../../output.ts';
import { plainAll, row } from '../layout.ts';
import { failureLines } from '../phrases.ts';
import { viewOfKind } from '../run/kinds.ts';

const CALL_TITLES: Partial<Record<Role, string>> = {
  verify: 'asking the verifier',
  report: 'asking for the report',
  plan: 'asking for a plan',
  judge: 'asking the judge',
  tune: 'asking for a change',
};

export function progressLines(entry: JournalEntry, state: RunState, style: Style): string[] {
  const note = (text: string | false | undefined, paint = (plainText: string): string => plainText): string[] =>
    text ? [row('', paint(stripControlCharacters(text)))] : [];
  switch (entry.type) {
    case 'warned':
      return [warningLine(entry.text, style)];
    case 'prepared':
      return entry.packages.length > 0 ? [row(style.dim('set-up'), oneLine(entry.packages.join(', '), 200))] : [];
    case 'queued':
    case 'rebased':
    case 'rebase-dropped':
    case 'resumed':
      return restartLines(entry, style);
    case 'seated':
      return [row(style.dim('worker'), oneLine(entry.worker, 100))];
    case 'halted':
      return [row(style.yellow('halted'), `since ${stripControlCharacters(entry.reason)}`)];
    case 'approved':
      return [row(style.dim('approved'), entry.commit.slice(0, 8))];
    case 'call-started':
      return [
        isEditingRole(entry.role)
          ? row(style.bold(`turn ${entry.turn}`), entry.role)
          : row('', style.dim(CALL_TITLES[entry.role] ?? '')),
      ];
    case 'call-ended':
      return note(callEndText(entry.end), style.yellow);
    case 'limited':
      return [
        row(
          style.yellow('limit'),
          `${entry.isOutage ? 'waiting for the forge' : 'rate limit'} until ${new Date(entry.until).toLocaleString()} (${formatDuration(entry.until - entry.at)}): ${oneLine(entry.message, 200)}`,
        ),
      ];
    case 'step-started':
      return note(entry.step.kind === 'wait' && 'waiting it out, at no cost in turns or time', style.dim);
    case 'checkpointed':
      return checkpointLines(entry.checkpoint, style);
    case 'checked': {
      const flaky = entry.results.flatMap((result) => result.flaky);
      return note(
        flaky.length > 0 && `flaky, failed and then passed on the same code: ${formatList(plainAll(flaky))}`,
        style.yellow,
      );
    }
    case 'facts-taken': {
      const flaky = [
        ...new Set([...(entry.facts.repeats?.passOnBase ?? []), ...(entry.facts.repeats?.failAgain ?? [])]),
      ];
      return note(
        flaky.length > 0 && `flaky, passes and fails on the same code: ${formatList(plainAll(flaky))}`,
        style.yellow,
      );
    }
    case 'verified':
      if (!entry.verdict) return note('no verdict', style.yellow);
      if (entry.verdict.verdict !== 'reject') return [];
      return entry.verdict.reasons.flatMap((reason) => note(`✗ ${oneLine(reason, 300)}`));
    case 'judged':
      return [...metricLines(state), ...rankingLines(entry.judgement, state, style)];
    default:
      return viewOfKind(state).eventLines(entry, state, style);
  }
}

/** The events after which a run begins, or begins again. */
function restartLines(
  entry: Extract<JournalEntry, { type: 'queued' | 'rebased' | 'rebase-dropped' | 'resumed' }>,
  style: Style,
): string[] {
  switch (entry.type) {
    case 'queued':
      return entry.reason ? [row(style.yellow('queued'), entry.reason)] : [];
    case 'rebased': {
      const text = `${describeRebase(entry.rebase)} It is proven again on ${entry.rebase.onto.commit.slice(0, 8)}.`;
      return [row(style.bold('rebase'), stripControlCharacters(text))];
    }
    case 'rebase-dropped':
      return [
        row(
          style.yellow('given up'),
          stripControlCharacters(`${entry.reason} The work is as it was before the rebase.`),
        ),
      ];
    case 'resumed':
      if (entry.revises) return [row(style.bold('revision'), oneLine(entry.note ?? '', 200))];
      return [row(style.dim('resumed'), entry.note ? `with the note "${oneLine(entry.note, 200)}"` : '')];
  }
}

export function warningLine(text: string, style: Style): string {
  return row(style.yellow('note'), stripControlCharacters(text));
}

function callEndText(end: CallEnd): string | undefined {
  if (end.kind === 'cut') return `cut short: ${end.message}`;
  if (end.kind === 'aborted') return 'broken off';
  return end.kind === 'other' || end.kind === 'auth' ? `failed: ${end.message}` : undefined;
}

function checkpointLines({ cause, by, turn, touched, dropped }: Checkpoint, style: Style): string[] {
  if (by === 'rebase') return [row('', style.dim('put the work on it'))];
  if (by === 'outside') return [row(style.bold('change'), style.dim(formatList(plainAll(touched)) || 'none'))];
  if (cause === 'rollback') return [row('', style.yellow(`rolled back to ${turn > 0 ? `turn ${turn}` : 'the start'}`))];
  if (cause === 'unprotect') return [row('', style.dim(`brought back the work of turn ${turn}`))];
  if (cause === 'restore') return [row('', style.yellow(`put back ${formatList(plainAll(touched))}`))];
  const listed = (files: string[]): string => formatList(plainAll(files));
  const { outOfScope, leftovers } = dropped;
  const lines = [style.dim(touched.length > 0 ? `changed ${listed(touched)}` : 'changed nothing')];
  if (outOfScope.length > 0) lines.push(style.yellow(`undid changes outside the scope: ${listed(outOfScope)}`));
  if (leftovers.length > 0) lines.push(style.dim(`left out what the checks write: ${listed(leftovers)}`));
  return lines.map((line) => row('', line));
}

/** At the start, a metric that is missed is listed among the failures. */
function metricLines(state: RunState): string[] {
  const head = headOf(state);
  if (head.cause !== 'turn' || head.touched.length === 0 || head.judgement?.refusal) return [];
  return readingsOf(state, head).map(({ metric, reading }) =>
    row('', stripControlCharacters(`${metric.name}: ${describeReading(metric, reading)}`)),
  );
}

function rankingLines(ranking: Ranking, state: RunState, style: Style): string[] {
  const { cause, touched, conflicts } = headOf(state);
  const { refusal, setback, failures, failing, green, proven, excused } = ranking;
  if (cause === 'start') {
    const known = excused.length > 0 ? `, ${excused.length} known red` : '';
    const summary = `${green ? 'the checks pass' : count(failing, 'failure')}${known}`;
    return [
      row(style.bold('baseline'), `${summary} ${style.dim(`(${formatDuration(checksMs(state))})`)}`),
      ...failureLines(failures, failing, 5, style),
    ];
  }
  if (conflicts) return [row('', style.yellow(`conflicts in ${formatList(plainAll(conflicts))}`))];
  if (refusal) return [row('', style.red(`refused: ${stripControlCharacters(refusal.reason)}`))];
  if (!kindOf(state.spec).proves) return [];
  if (proven && ranking.concerns?.some(isOpen)) return [row('', style.yellow('the checks pass, with concerns'))];
  if (proven) return [row('', style.green('the proof passed'))];
  if (cause === 'rollback' || (cause === 'turn' && touched.length === 0)) return [];
  if (setback) return [row('', style.yellow(SETBACKS[setback].progress))];
  return [row('', green ? 'the checks pass' : scoreText(ranking, style))];
}

function scoreText({ failing, failures, fixed, broke, rank, unfinished, progress }: Ranking, style: Style): string {
  const parts = [`${count(failing, 'failure')} left`];
  if (unfinished) parts.push('all in new tests');
  if (progress && fixed > 0) {
    // When output could not be parsed, pawl only knows that the output changed.
    const hasUnparsedOutput = failures.some(({ kind }) => kind === 'unread');
    parts.push(hasUnparsedOutput ? 'not as before' : style.green(`${fixed} fixed`));
  }
  if (broke.length > 0) {
    const names = broke.map((name) => `"${oneLine(name, 60)}"`);
    parts.push(style.red(`broke ${formatList(names, 3)}`));
  }
  if (rank === 'worse') parts.push(style.red('a regression'));
  return parts.join(', ');
}
