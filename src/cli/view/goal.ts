import { formatMetric } from '../../core/checks/metrics.ts';
import { kindOf } from '../../core/journal/run-kind.ts';
import type { RunState } from '../../core/journal/state.ts';
import { count, oneLine } from '../../core/shared/text.ts';
import { formatCount, formatDollars, formatDuration } from '../../core/shared/units.ts';
import type { Style } from '../output.ts';
import { plannedRows } from './experiment.ts';
import { plainAll, row } from './layout.ts';
import { subscribed } from './phrases.ts';

/** What a run has agreed to: shown before it spends anything. */
export function contractLines(state: RunState, style: Style): string[] {
  const { goal, origin, assignment } = state.spec;
  const line = (label: string, ...parts: (string | false | undefined)[]): string[] => {
    const given = plainAll(parts.filter((part): part is string => Boolean(part)));
    return given.length > 0 ? [row(style.dim(label), given.join('\n'))] : [];
  };
  const globs = (list: string[]): string => list.map((glob) => glob.replace(/^\//, '')).join(', ');
  return [
    row(
      style.bold(`pawl ${state.id}`),
      style.bold(oneLine(assignment ? (goal.text.split('\n')[0] ?? '') : goal.text, 200)),
    ),
    ...line(
      'part of',
      state.spec.parent && `run ${state.spec.parent.run}, as its ${state.spec.parent.kind} ${state.spec.parent.number}`,
    ),
    ...line('loop', assignment?.loop && `${assignment.loop.name}, at ${assignment.level}`),
    ...line('item', ...(assignment?.items ?? []).slice(0, 5).map(({ id, title }) => oneLine(`${id}  ${title}`, 200))),
    ...line(
      'from',
      kindOf(state.spec).usesRepository &&
        `${origin.base.slice(0, 8)}${assignment?.branch ? `, the tip of ${assignment.branch} on origin` : ''}${origin.uncommitted ? ', with your uncommitted work' : ''}${origin.folder && `, in ${origin.folder}`}`,
    ),
    ...line(
      'checks',
      ...goal.checks.map(({ name }) => oneLine(name, 200)),
      ...goal.metrics.map(formatMetric),
      goal.holdouts.length > 0 && `and ${count(goal.holdouts.length, 'holdout')}`,
    ),
    ...agentLines(state).flatMap(([label, ...parts]) => line(label ?? '', ...parts)),
    ...line(
      'note',
      state.spec.isolation?.unconfined && `Commands are not confined. ${state.spec.isolation.unconfined}`,
    ),
    ...line('withheld', ...withheldLines(state)),
    ...line(
      'scope',
      goal.allow.length > 0 && `only ${globs(goal.allow)}`,
      goal.deny.length > 0 && `not ${globs(goal.deny)}`,
    ),
    ...line(
      'budget',
      budgetText(state),
      ...new Set(Object.values(state.spec.accounts).map(({ unmetered }) => unmetered)),
    ),
    '',
  ];
}

/** Undefined where commands are not confined. */
function confinementText(state: RunState): string | undefined {
  const { goal, isolation } = state.spec;
  if (goal.sandbox) return `in pawl’s sandbox${goal.sandbox.network ? '' : ', with no network for checks'}`;
  return isolation && !isolation.unconfined
    ? 'confined: your checkout is read-only, and credentials are hidden'
    : undefined;
}

function withheldLines(state: RunState): string[] {
  const names = state.spec.isolation?.withheld ?? [];
  const remedy = state.spec.assignment?.loop ? 'the key env, for all but a forge’s' : '--env NAME';
  return names.length > 0 ? [names.join(', '), `an agent keeps its own login; to pass another on: ${remedy}`] : [];
}

function agentLines(state: RunState): string[][] {
  const { goal, accounts, assignment } = state.spec;
  const confined = confinementText(state);
  const about = (spec: string): string[] => [
    `${oneLine(spec, 120)}, paid by ${accounts[spec]?.paidBy}`,
    confined ?? (state.spec.parent ? '' : (accounts[spec]?.reach ?? '')),
  ];
  if (assignment?.experiment)
    return [
      ...plannedRows(assignment.experiment),
      ...(assignment.experiment.tuning ? [['proposer', ...about(goal.agent)]] : []),
    ];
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
    ...(!kindOf(state.spec).editsCode ? [] : [['verifier', ...verifier]]),
  ];
}

function budgetText(state: RunState): string {
  const { turns, timeMs, agentMs, tokens, costUsd, files, lines } = state.spec.goal.budget;
  const dollars =
    costUsd === null
      ? 'no dollar cap (a subscription pays)'
      : `${formatDollars(costUsd)}${subscribed(state) ? ' (API equivalent)' : ''}`;
  const time = `${formatDuration(timeMs)}${agentMs === undefined ? '' : ` (${formatDuration(agentMs)} for the agent)`}`;
  const spend = [time, `${formatCount(tokens)} tokens`, dollars];
  if (!kindOf(state.spec).editsCode) return spend.join(', ');
  return [
    `${count(turns, 'turn')}${state.spec.goal.plan ? ' a feature' : state.spec.goal.fanout ? ' a candidate' : ''}`,
    ...spend,
    count(files, 'file'),
    `${formatCount(lines)} lines`,
  ].join(', ');
}
