import type { Action, ActionStatus } from '../../core/actions/action.ts';
import { describeAction } from '../../core/actions/rules.ts';
import type { RunState } from '../../core/state.ts';
import { plain } from '../../core/text.ts';
import type { Style } from '../output.ts';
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
export function outcomeLines({ report, agenda, order, ending }: RunState, style: Style): string[] {
  const command = order?.permits.find((permit) => permit.kind === 'command')?.run;
  const actionLines = (action: Action): string[] => {
    const [label, colour] =
      action.status === 'pending' && ending?.outcome === 'stopped' ? LABELS.stale : LABELS[action.status];
    const details = [
      action.kind === 'command' && command && `$ ${command}`,
      action.url,
      action.title,
      action.values && plainAll(action.values).join(', '),
      action.body,
    ].flatMap((text) => (text ? plain(text).split('\n') : []));
    return [
      row(
        style[colour](label),
        `${plain(describeAction(action))}${action.note ? style.dim(`  ${plain(action.note)}`) : ''}`,
      ),
      ...details.map((line) => row('', `${style.dim('│')} ${line}`)),
    ];
  };
  return [...(report ? ['', plain(report.text), ''] : []), ...(agenda?.actions ?? []).flatMap(actionLines)];
}
