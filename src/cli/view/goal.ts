import { formatMetric } from '../../core/checks/metrics.ts';
import type { RunState } from '../../core/journal/state.ts';
import { count, oneLine } from '../../core/shared/text.ts';
import { formatCount, formatDollars, formatDuration } from '../../core/shared/units.ts';
import type { Style } from '../output.ts';
import { plannedRows } from './experiment.ts';
import { plainAll, row } from './layout.ts';
import { subscribed } from './phrases.ts';

/** What a run has agreed to: shown before it spends anything. */
export function contractLines(state: RunState, style: Style): string[] {
  const { goal, origin, order } = state;
  const line = (label: string, ...parts: (string | false | undefined)[]): string[] => {
    const given = plainAll(parts.filter((part): part is string => Boolean(part)));
    return given.length > 0 ? [row(style.dim(label), given.join('\n'))] : [];
  };
  const globs = (list: string[]): string => list.map((glob) => glob.replace(/^\//, '')).join(', ');
  return [
    row(style.bold(`pawl ${state.id}`), style.bold(oneLine(order ? (goal.text.split('\n')[0] ?? '') : goal.text, 200))),
    ...line('part of', state.parent && `run ${state.parent.run}, as its ${state.parent.kind} ${state.parent.number}`),
    ...line('loop', order?.loop && `${order.loop.name}, at ${order.level}`),
    ...line('item', ...(order?.items ?? []).slice(0, 5).map(({ id, title }) => oneLine(`${id}  ${title}`, 200))),
    ...line(
      'from',
      !order?.experiment &&
        `${origin.base.slice(0, 8)}${order?.branch ? `, the tip of ${order.branch} on origin` : ''}${origin.uncommitted ? ', with your uncommitted work' : ''}${origin.folder && `, in ${origin.folder}`}`,
    ),
    ...line(
      'checks',
      ...goal.checks.map(({ name }) => oneLine(name, 200)),
      ...goal.metrics.map(formatMetric),
      goal.holdouts.length > 0 && `and ${count(goal.holdouts.length, 'holdout')}`,
    ),
    ...agentLines(state).flatMap(([label, ...parts]) => line(label ?? '', ...parts)),
    ...line('note', state.isolation?.unconfined && `Commands are not confined. ${state.isolation.unconfined}`),
    ...line('withheld', ...withheldLines(state)),
    ...line(
      'scope',
      goal.allow.length > 0 && `only ${globs(goal.allow)}`,
      goal.deny.length > 0 && `not ${globs(goal.deny)}`,
    ),
    ...line('budget', budgetText(state), ...new Set(Object.values(state.accounts).map(({ unmetered }) => unmetered))),
    '',
  ];
}

/** Undefined where commands are not confined. */
function confinementText({ goal, isolation }: RunState): string | undefined {
  if (goal.sandbox) return `in pawl’s sandbox${goal.sandbox.network ? '' : ', with no network for checks'}`;
  return isolation && !isolation.unconfined
    ? 'confined: your checkout is read-only, and credentials are hidden'
    : undefined;
}

function withheldLines({ isolation, order }: RunState): string[] {
  const names = isolation?.withheld ?? [];
  const remedy = order?.loop ? 'the key env, for all but a forge’s' : '--env NAME';
  return names.length > 0 ? [names.join(', '), `an agent keeps its own login; to pass another on: ${remedy}`] : [];
}

function agentLines(state: RunState): string[][] {
  const { goal, accounts, order } = state;
  const confined = confinementText(state);
  const about = (spec: string): string[] => [
    `${oneLine(spec, 120)}, paid by ${accounts[spec]?.paidBy}`,
    confined ?? (state.parent ? '' : (accounts[spec]?.reach ?? '')),
  ];
  if (order?.experiment)
    return [...plannedRows(order.experiment), ...(order.experiment.tuning ? [['proposer', ...about(goal.agent)]] : [])];
  const verifier =
    goal.verifier === goal.agent
      ? ['the same, in a fresh context']
      : goal.verifier === null
        ? ['none']
        : about(goal.verifier);
  return [
    ['agent', ...about(goal.agent)],
    ...Object.entries(goal.ladders ?? {}).map(([role, specs]) => [
      'ladder',
      `${role}: ${specs.map((spec) => oneLine(spec, 60)).join(', then ')}`,
    ]),
    ...(goal.planner ? [['planner', oneLine(goal.planner, 120)]] : []),
    ...(goal.fanout
      ? [
          [
            'fan-out',
            `${goal.fanout} candidates, ${goal.judge ? `judged by ${oneLine(goal.judge, 120)}` : 'and the smallest change wins'}`,
          ],
        ]
      : []),
    ...(goal.repair === goal.agent ? [] : [['repairer', ...about(goal.repair)]]),
    ...(order?.job === 'report' ? [] : [['verifier', ...verifier]]),
  ];
}

function budgetText(state: RunState): string {
  const { turns, timeMs, agentMs, tokens, costUsd, files, lines } = state.goal.budget;
  const dollars =
    costUsd === null
      ? 'no dollar cap (a subscription pays)'
      : `${formatDollars(costUsd)}${subscribed(state) ? ' (API equivalent)' : ''}`;
  const time = `${formatDuration(timeMs)}${agentMs === undefined ? '' : ` (${formatDuration(agentMs)} for the agent)`}`;
  const spend = [time, `${formatCount(tokens)} tokens`, dollars];
  if (state.order?.job === 'report') return spend.join(', ');
  return [
    `${count(turns, 'turn')}${state.goal.plan ? ' a feature' : state.goal.fanout ? ' a candidate' : ''}`,
    ...spend,
    count(files, 'file'),
    `${formatCount(lines)} lines`,
  ].join(', ');
}
