import type { Spent } from '../../core/loops/daily-budget.ts';
import type { LoopStatus } from '../../core/loops/history/status.ts';
import { ALL_PAUSED_REASON } from '../../core/loops/history/status.ts';
import type { DailyCaps } from '../../core/loops/loop.ts';
import { oneLine, stripControlCharacters } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { dailyFigures, recordText } from '../../core/views/loop-figures.ts';
import type { Style } from '../output.ts';
import { plainAll, row, table } from './layout.ts';

const NOTES_SHOWN = 15;

export function loopTableLines(statuses: readonly LoopStatus[], style: Style): string[] {
  if (statuses.length === 0)
    return ['No loops here. To make one: pawl init. Or a quick one: pawl every 30m "Tell me if the build is red"'];
  const header = ['LOOP', 'LEVEL', 'STATE', 'FIRES', 'NEXT', 'TODAY', 'RECORD'].map(style.dim);
  const cells = statuses.map((status) => [
    oneLine(status.name, 64),
    status.level ?? '-',
    colouredState(status, style),
    status.triggers ? oneLine(status.triggers.join(', '), 32) || 'by hand' : '-',
    status.nextFireAt ? fromNow(status.nextFireAt) : '-',
    status.today ? (dailyFigures(status.today, status.daily)[0]?.text ?? '-') : '-',
    recordText(status.record),
  ]);
  const remarks = statuses.flatMap((status) => remarkLines(status, style));
  if (statuses.some(({ reason }) => reason === ALL_PAUSED_REASON)) {
    remarks.unshift(`${ALL_PAUSED_REASON} To go on: pawl unpause`);
  }
  const shared = statuses.find((status) => status.shared)?.shared;
  if (shared) remarks.unshift(`All loops together, today: ${spendText(shared.today, shared.daily)}`);
  const lines = table([header, ...cells]);
  return remarks.length > 0 ? [...lines, '', ...remarks] : lines;
}

/** The lines about one loop below the table. A pause of all loops is left out, because it is shown only once. */
function remarkLines(status: LoopStatus, style: Style): string[] {
  const { name, reason, readiness } = status;
  const texts: string[] = [];
  if (reason && reason !== ALL_PAUSED_REASON) texts.push(style.yellow(stripControlCharacters(reason)));
  if (readiness?.ready) texts.push(style.green(promotionText(status)));
  return texts.map((text) => row(oneLine(name, 64), text, name.length + 2));
}

export function loopDetailLines(status: LoopStatus, style: Style): string[] {
  const { name, level, writtenLevel, readiness, today, claims = [], notes = [] } = status;
  const line = (label: string, ...texts: (string | false | undefined)[]): string[] => {
    const given = texts.filter((text): text is string => Boolean(text));
    return given.length > 0 ? [row(style.dim(label), given.join('\n'))] : [];
  };
  const claimTexts = claims.map(({ kind, subject, run }) => {
    const text = `${kind === 'work' ? 'item' : kind} ${subject}`;
    return run ? `${text}, in run ${run}` : text;
  });
  const noteLines = notes.slice(0, NOTES_SHOWN).map(({ kind, item, text, at }) => {
    const prefix = item && item !== '*' ? `${oneLine(item, 60)}: ` : '';
    return row(style.dim(kind), `${prefix}${oneLine(text, 400)} ${style.dim(ago(at))}`);
  });
  return [
    `${style.bold(oneLine(name, 64))}  ${stripControlCharacters(status.description ?? '')}`.trimEnd(),
    ...line('file', stripControlCharacters(status.file ?? 'none: it is a quick loop')),
    ...line('state', colouredState(status, style), status.reason && stripControlCharacters(status.reason)),
    ...line(
      'level',
      level && (level === writtenLevel ? level : `${level}; to give it ${writtenLevel} back: pawl unpause ${name}`),
      readiness && (readiness.ready ? promotionText(status) : readiness.text),
    ),
    ...line(
      'fires',
      status.triggers && (stripControlCharacters(status.triggers.join('\n')) || `by hand: pawl fire ${name}`),
    ),
    ...line('next', status.nextFireAt && fromNow(status.nextFireAt)),
    ...line('last', status.lastFireAt && ago(status.lastFireAt)),
    ...line('expires', status.expiresAt && new Date(status.expiresAt).toLocaleString()),
    ...line('today', today && spendText(today, status.daily)),
    ...line('all loops', status.shared && spendText(status.shared.today, status.shared.daily)),
    ...line('record', recordText(status.record)),
    ...line('claims', ...plainAll(claimTexts)),
    ...(notes.length > 0 ? ['', ...noteLines] : []),
  ];
}

function promotionText({ readiness, file }: LoopStatus): string {
  return `${readiness?.text}.${file ? ` To raise it, set "level: ${readiness?.next}" in its file.` : ''}`;
}

function colouredState({ state, reason }: LoopStatus, style: Style): string {
  const colours = {
    active: reason ? style.yellow : style.green,
    running: style.cyan,
    paused: style.yellow,
    expired: style.dim,
    broken: style.red,
  };
  return colours[state](state);
}

function spendText(today: Spent, daily: DailyCaps | undefined): string {
  return dailyFigures(today, daily)
    .map(({ text }) => text)
    .join(', ');
}

function fromNow(time: string): string {
  const ms = Date.parse(time) - Date.now();
  return ms < 1000 ? 'due' : `in ${formatDuration(ms)}`;
}

function ago(time: string): string {
  return `${formatDuration(Math.max(1000, Date.now() - Date.parse(time)))} ago`;
}
