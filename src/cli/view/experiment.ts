// How an eval or a tuning is shown.
import type { JournalEntry } from '../../core/journal/events.ts';
import type { Experiment } from '../../core/journal/experiment.ts';
import type { RunState } from '../../core/journal/state.ts';
import { describeChange } from '../../core/run/kinds/experiment/change.ts';
import { offerOf } from '../../core/run/kinds/experiment/flow.ts';
import { trialsLeft } from '../../core/run/kinds/experiment/replay.ts';
import { caseRows, conclusionOf, standingRows } from '../../core/run/kinds/experiment/summary.ts';
import { count, listOf, oneLine, plain, shellQuote } from '../../core/shared/text.ts';
import type { Style } from '../output.ts';
import { row, table } from './layout.ts';
import { paintedPatch, spendText } from './phrases.ts';

/** Labels and their texts, for the contract. */
export function plannedRows({ cases, repeats, baseline, candidate, tuning }: Experiment): string[][] {
  return [
    tuning
      ? ['tunes', `${tuning.file} and the lessons, by what went wrong in ${count(tuning.seen, 'other run')}`]
      : ['compares', `${baseline.label} with ${candidate?.label}`],
    [
      'cases',
      `${listOf(cases, 10)}, ${count(repeats, 'time')} each under both: ${count(2 * repeats * cases.length, 'trial')}`,
    ],
  ];
}

export function experimentLines(entry: JournalEntry, state: RunState, style: Style): string[] {
  const { assignment } = state.spec;
  const { experiment: findings } = state;
  if (entry.type === 'change-refused') return [row(style.yellow('refused'), plain(entry.fault))];
  if (entry.type === 'change-proposed')
    return [
      row(style.bold('proposed'), plain(`${describeChange(entry.proposed.change)}\n${entry.proposed.why}`.trim())),
    ];
  if (entry.type !== 'trial-ended' || !assignment?.experiment) return [];
  const { result, arm, turns, usage, reason } = entry.trial;
  const done = findings.trials.length;
  const paint = { passed: style.green, failed: style.red, void: style.yellow, halted: style.yellow }[result];
  const about = turns > 0 ? `${count(turns, 'turn')}, ${spendText(usage)}` : plain(reason);
  return [
    row(
      style.dim(`${done} of ${done + trialsLeft(assignment.experiment, findings.trials).length}`),
      `${entry.trial.case} ${arm.padEnd(9)} ${paint(result)} ${style.dim(about)}`,
    ),
  ];
}

/** In place of the report, which says the same in Markdown. */
export function findingsLines(state: RunState, style: Style): string[] {
  const { evaluation, proposed, trials } = state.experiment;
  if (!evaluation?.passRate)
    return (evaluation?.cases ?? []).flatMap(({ run, void: why }) =>
      why ? row(style.dim('left out'), plain(`${run}: ${why}`)) : [],
    );
  const tableOf = ([head = [], ...rows]: string[][]): string[] =>
    table([
      head.map((cell) => style.dim(oneLine(cell, 40))),
      ...rows.map((cells) => cells.map((cell) => oneLine(cell, 100))),
    ]);
  const offer = offerOf(state);
  const failed = trials.findLast(({ result }) => result === 'failed');
  return [
    '',
    ...tableOf(standingRows(evaluation)),
    style.dim('The intervals are at 95%.'),
    '',
    ...tableOf(caseRows(evaluation)),
    '',
    ...(proposed || !state.delivery.report
      ? [row(style.dim(state.delivery.report ? 'measured' : 'so far'), conclusionOf(evaluation))]
      : []),
    ...(failed?.home
      ? [row(style.dim('a failure'), plain(`PAWL_HOME=${shellQuote(failed.home)} pawl show ${failed.run}`))]
      : []),
    ...(offer ? ['', ...paintedPatch(offer.patch, style), ''] : []),
  ];
}
