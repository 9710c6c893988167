import type { Spent } from '../../core/loops/daily-budget.ts';
import type { LoopRecord } from '../../core/loops/history/record.ts';
import type { LoopStatus } from '../../core/loops/history/status.ts';
import type { Daily } from '../../core/loops/loop.ts';
import { count, oneLine, plain } from '../../core/shared/text.ts';
import { formatCount, formatDollars, formatDuration } from '../../core/shared/units.ts';
import type { Style } from '../output.ts';
import { plainAll, row, table } from './layout.ts';

const NOTES_SHOWN = 15;

export function loopsLines(statuses: readonly LoopStatus[], style: Style): string[] {
  if (statuses.length === 0)
    return ['No loops here. To make one: pawl init. Or a quick one: pawl every 30m "Tell me if the build is red"'];
  const header = ['LOOP', 'LEVEL', 'STATE', 'FIRES', 'NEXT', 'TODAY', 'RECORD'].map(style.dim);
  const cells = statuses.map((status) => [
    oneLine(status.name, 64),
    status.level ?? '-',
    stateOf(status, style),
    status.triggers ? oneLine(status.triggers.join(', '), 32) || 'by hand' : '-',
    status.nextFireAt ? fromNow(status.nextFireAt) : '-',
    status.today ? (spendOf(status.today, status.daily)[0] ?? '-') : '-',
    recordText(status.record),
  ]);
  const remarks = statuses.flatMap((status) =>
    [
      status.reason && status.reason !== 'All loops are paused.' && style.yellow(plain(status.reason)),
      status.readiness?.ready && style.green(promotion(status)),
    ].flatMap((text) => (text ? row(oneLine(status.name, 64), text, status.name.length + 2) : [])),
  );
  const all = statuses.some(({ reason }) => reason === 'All loops are paused.')
    ? ['All loops are paused. To go on: pawl unpause']
    : [];
  return [...table([header, ...cells]), ...(remarks.length + all.length > 0 ? ['', ...all, ...remarks] : [])];
}

export function loopLines(status: LoopStatus, style: Style): string[] {
  const { name, level, writtenLevel, readiness, today, claims = [], notes = [] } = status;
  const line = (label: string, ...texts: (string | false | undefined)[]): string[] => {
    const given = texts.filter((text): text is string => Boolean(text));
    return given.length > 0 ? [row(style.dim(label), given.join('\n'))] : [];
  };
  return [
    `${style.bold(oneLine(name, 64))}  ${plain(status.description ?? '')}`.trimEnd(),
    ...line('file', plain(status.file ?? 'none: it is a quick loop')),
    ...line('state', stateOf(status, style), status.reason && plain(status.reason)),
    ...line(
      'level',
      level && (level === writtenLevel ? level : `${level}; to give it ${writtenLevel} back: pawl unpause ${name}`),
      readiness && (readiness.ready ? promotion(status) : readiness.text),
    ),
    ...line('fires', status.triggers && (plain(status.triggers.join('\n')) || `by hand: pawl fire ${name}`)),
    ...line('next', status.nextFireAt && fromNow(status.nextFireAt)),
    ...line('last', status.lastFireAt && ago(status.lastFireAt)),
    ...line('expires', status.expiresAt && new Date(status.expiresAt).toLocaleString()),
    ...line('today', today && spendOf(today, status.daily).join(', ')),
    ...line('record', recordText(status.record)),
    ...line(
      'claims',
      ...plainAll(
        claims.map(
          ({ kind, subject, run }) => `${kind === 'work' ? 'item' : kind} ${subject}${run ? `, in run ${run}` : ''}`,
        ),
      ),
    ),
    ...(notes.length > 0 ? [''] : []),
    ...notes
      .slice(0, NOTES_SHOWN)
      .map(({ kind, item, text, at }) =>
        row(
          style.dim(kind),
          `${item && item !== '*' ? `${oneLine(item, 60)}: ` : ''}${oneLine(text, 400)} ${style.dim(ago(at))}`,
        ),
      ),
  ];
}

function promotion({ readiness, file }: LoopStatus): string {
  return `${readiness?.text}.${file ? ` To raise it, set "level: ${readiness?.next}" in its file.` : ''}`;
}

function stateOf({ state, reason }: LoopStatus, style: Style): string {
  const colours = {
    active: reason ? style.yellow : style.green,
    running: style.cyan,
    paused: style.yellow,
    expired: style.dim,
    broken: style.red,
  };
  return colours[state](state);
}

/** What has a cap comes first. */
function spendOf({ tokens, costUsd, runs }: Spent, daily: Daily = {}): string[] {
  return [
    daily.costUsd !== undefined &&
      (costUsd > 0 || tokens === 0) &&
      `${formatDollars(costUsd)} of ${formatDollars(daily.costUsd)}`,
    daily.tokens !== undefined && `${formatCount(tokens)} of ${formatCount(daily.tokens)} tokens`,
    daily.runs === undefined ? count(runs, 'run') : `${runs} of ${count(daily.runs, 'run')}`,
  ].filter((part) => part !== false);
}

function recordText({ runs, accepted, rejected, failed, waiting, costPerAcceptedUsd }: LoopRecord): string {
  if (runs === 0) return 'no runs yet';
  return [
    count(runs, 'run'),
    `${accepted} accepted${costPerAcceptedUsd === null ? '' : ` at ${formatDollars(costPerAcceptedUsd)} each`}`,
    `${rejected} rejected`,
    failed > 0 && `${failed} failed`,
    waiting > 0 && `${waiting} waiting`,
  ]
    .filter(Boolean)
    .join(', ');
}

function fromNow(time: string): string {
  const ms = Date.parse(time) - Date.now();
  return ms < 1000 ? 'due' : `in ${formatDuration(ms)}`;
}

function ago(time: string): string {
  return `${formatDuration(Math.max(1000, Date.now() - Date.parse(time)))} ago`;
}
