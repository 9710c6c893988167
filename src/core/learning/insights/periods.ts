// Calendar periods in this machine's time zone, each named by its first day.
import { dayOf } from '../../loops/daily-budget.ts';
import { parseDuration } from '../../shared/units.ts';

export const PERIODS = ['day', 'week', 'month'] as const;
export type Period = (typeof PERIODS)[number];

export const DAY_MS = 86_400_000;

/** The period that gives a chart between a few and a few dozen bars. */
export function periodFor(spanMs: number): Period {
  if (spanMs <= 32 * DAY_MS) return 'day';
  return spanMs <= 200 * DAY_MS ? 'week' : 'month';
}

/** The name of the period that contains `at`. A week begins on Monday. */
export function periodOf(at: number, period: Period): string {
  const date = new Date(at);
  if (period === 'week') date.setDate(date.getDate() - ((date.getDay() + 6) % 7));
  return dayOf(date.getTime(), undefined).slice(0, period === 'month' ? 7 : 10);
}

/** The names of all periods from `first` to `last`, including those in which nothing happened. */
export function periodsBetween(first: string, last: string, period: Period): string[] {
  const names = new Set([first]);
  const date = new Date(`${first.length === 7 ? `${first}-01` : first}T12:00`);
  let name = first;
  while (name < last) {
    date.setDate(date.getDate() + 1);
    name = periodOf(date.getTime(), period);
    names.add(name);
  }
  return [...names];
}

/** Parses "7d" (seven days ago) or "2027-01-31". A date without a time means the given `edge` of that local day. */
export function parseTime(text: string, now: number, edge: 'start' | 'end'): number | undefined {
  const [, weeks] = /^(\d+) ?w(?:eeks?)?$/i.exec(text.trim()) ?? [];
  const ago = weeks ? Number(weeks) * 7 * DAY_MS : parseDuration(text);
  if (ago !== undefined) return Math.max(0, now - ago);
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text.trim()) ?? [];
  const at = Date.parse(`${day}T${time ?? (edge === 'start' ? '00:00' : '23:59:59.999')}`);
  // Date.parse accepts 31 February, and returns a day in March.
  return Number.isNaN(at) || new Date(`${day}T00:00Z`).toISOString().slice(0, 10) !== day ? undefined : at;
}
