import type { ActionStatus } from '../../../core/journal/action.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { stripControlCharacters } from '../../../core/shared/text.ts';
import { type ActionDetail, actionDetails } from '../../../core/views/history.ts';
import type { Style } from '../../output.ts';
import { plainAll, row } from '../layout.ts';

const LABELS: Record<ActionStatus, readonly [label: string, colour: 'dim' | 'green' | 'yellow' | 'red']> = {
  kept: ['proposed', 'dim'],
  refused: ['refused', 'dim'],
  pending: ['to do', 'yellow'],
  started: ['started', 'yellow'],
  done: ['done', 'green'],
  failed: ['failed', 'red'],
  unknown: ['unknown', 'red'],
  stale: ['dropped', 'yellow'],
};

/** The report and the actions. Each action is shown in full, so that a person approves exactly what is performed. */
export function reportAndActionLines(state: RunState, style: Style): string[] {
  const { report } = state.delivery;
  const reportLines = report ? ['', stripControlCharacters(report.text), ''] : [];
  return [...reportLines, ...actionDetails(state).flatMap((action) => actionLines(action, style))];
}

function actionLines(action: ActionDetail, style: Style): string[] {
  const [label, colour] = LABELS[action.status];
  const note = action.note ? style.dim(`  ${stripControlCharacters(action.note)}`) : '';
  const details = [
    action.command && `$ ${action.command}`,
    action.url,
    action.title,
    action.values && plainAll(action.values).join(', '),
    action.body,
  ].flatMap((text) => (text ? stripControlCharacters(text).split('\n') : []));
  return [
    row(style[colour](label), `${stripControlCharacters(action.does)}${note}`),
    ...details.map((line) => row('', `${style.dim('│')} ${line}`)),
  ];
}
