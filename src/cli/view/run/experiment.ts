// How an eval or a tuning is shown.

import type { JournalEntry } from '../../../core/journal/events.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { describeChange } from '../../../core/run/kinds/experiment/change.ts';
import { findOfferedChange } from '../../../core/run/kinds/experiment/flow.ts';
import { experimentIn } from '../../../core/run/kinds/experiment/index.ts';
import { trialsLeft } from '../../../core/run/kinds/experiment/replay.ts';
import { armRows, caseRows, describeEvaluation } from '../../../core/run/kinds/experiment/summary.ts';
import { formatList, oneLine, shellQuote, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import type { RunResult } from '../../../core/views/result.ts';
import type { Style } from '../../output.ts';
import { row, table } from '../layout.ts';
import type { NextCommand } from '../phrases.ts';
import { colouredPatchLines, spendText } from '../phrases.ts';
import type { HeaderRow } from './agents.ts';
import { describeAgentAccount } from './agents.ts';

export function experimentHeaderRows(state: RunState): HeaderRow[] {
  const { goal } = state.spec;
  const { cases, repeats, baseline, candidate, tuning } = experimentIn(state);
  const trials = count(2 * repeats * cases.length, 'trial');
  const casesRow: HeaderRow = [
    'cases',
    `${formatList(cases, 10)}, ${count(repeats, 'time')} each under both: ${trials}`,
  ];
  if (!tuning) return [['compares', `${baseline.label} with ${candidate?.label}`], casesRow];
  return [
    ['tunes', `${tuning.file} and the lessons, by what went wrong in ${count(tuning.seen, 'other run')}`],
    casesRow,
    ['proposer', ...describeAgentAccount(state, goal.agent)],
  ];
}

export function experimentEventLines(entry: JournalEntry, state: RunState, style: Style): string[] {
  if (entry.type === 'change-refused') return [row(style.yellow('refused'), stripControlCharacters(entry.fault))];
  if (entry.type === 'change-proposed') {
    const { change, why } = entry.proposed;
    return [row(style.bold('proposed'), stripControlCharacters(`${describeChange(change)}\n${why}`.trim()))];
  }
  if (entry.type !== 'trial-ended') return [];
  const { result, arm, turns, usage, reason } = entry.trial;
  const { trials } = state.experiment;
  const total = trials.length + trialsLeft(experimentIn(state), trials).length;
  const paint = { passed: style.green, failed: style.red, void: style.yellow, halted: style.yellow }[result];
  const detail = turns > 0 ? `${count(turns, 'turn')}, ${spendText(usage)}` : stripControlCharacters(reason);
  return [
    row(
      style.dim(`${trials.length} of ${total}`),
      `${entry.trial.case} ${arm.padEnd(9)} ${paint(result)} ${style.dim(detail)}`,
    ),
  ];
}

/** The measurements as tables. They replace the experiment's report, which has the same facts in Markdown. */
export function evaluationLines(state: RunState, style: Style): string[] {
  const { evaluation, proposed, trials } = state.experiment;
  if (!evaluation?.passRate) {
    const leftOut = (evaluation?.cases ?? []).filter((each) => each.void);
    return leftOut.map((each) => row(style.dim('left out'), stripControlCharacters(`${each.run}: ${each.void}`)));
  }
  const lines = [
    '',
    ...tableWithHeading(armRows(evaluation), style),
    style.dim('The intervals are at 95%.'),
    '',
    ...tableWithHeading(caseRows(evaluation), style),
    '',
  ];
  const { report } = state.delivery;
  if (proposed || !report) lines.push(row(style.dim(report ? 'measured' : 'so far'), describeEvaluation(evaluation)));
  const failed = trials.findLast(({ result }) => result === 'failed');
  if (failed?.home) {
    lines.push(
      row(
        style.dim('a failure'),
        stripControlCharacters(`PAWL_HOME=${shellQuote(failed.home)} pawl show ${failed.run}`),
      ),
    );
  }
  const offer = findOfferedChange(state);
  return offer ? [...lines, '', ...colouredPatchLines(offer.patch, style), ''] : lines;
}

function tableWithHeading([heading = [], ...rows]: string[][], style: Style): string[] {
  return table([
    heading.map((cell) => style.dim(oneLine(cell, 40))),
    ...rows.map((cells) => cells.map((cell) => oneLine(cell, 100))),
  ]);
}

export function experimentCommands(state: RunState, { id, outcome }: RunResult): NextCommand[] | undefined {
  if (findOfferedChange(state) && !state.delivery.opinion) {
    return [
      [`pawl apply ${id}`, 'make this change in your checkout'],
      [`pawl reject ${id}`, 'turn it down'],
    ];
  }
  return outcome === 'reported' ? [[`pawl show ${id}`, 'see every trial']] : undefined;
}
