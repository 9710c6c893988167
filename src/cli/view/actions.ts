import type { ActionStatus } from '../../core/journal/action.ts';
import type { RunState } from '../../core/journal/state.ts';
import { plain } from '../../core/shared/text.ts';
import { type ActionDetail, actionDetails } from '../../core/views/history.ts';
import type { Style } from '../output.ts';
import { findingsLines } from './experiment.ts';
import { plainAll, row } from './layout.ts';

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

/** The report, and each action whole: what a person approves is what is performed. */
export function outcomeLines(state: RunState, style: Style): string[] {
  if (state.spec.assignment?.experiment) return findingsLines(state, style);
  const { report } = state.delivery;
  const actionLines = (action: ActionDetail): string[] => {
    const [label, colour] = LABELS[action.status];
    const details = [
      action.command && `$ ${action.command}`,
      action.url,
      action.title,
      action.values && plainAll(action.values).join(', '),
      action.body,
    ].flatMap((text) => (text ? plain(text).split('\n') : []));
    return [
      row(style[colour](label), `${plain(action.does)}${action.note ? style.dim(`  ${plain(action.note)}`) : ''}`),
      ...details.map((line) => row('', `${style.dim('│')} ${line}`)),
    ];
  };
  return [...(report ? ['', plain(report.text), ''] : []), ...actionDetails(state).flatMap(actionLines)];
}
