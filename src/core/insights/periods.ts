// Calendar periods in this machine's time zone, each named by its first day.
import { dayOf } from '../loops/daily.ts';
import { parseDuration } from '../units.ts';

export const PERIODS = ['day', 'week', 'month'] as const;
export type Period = (typeof PERIODS)[number];

export const DAY_MS = 86_400_000;

/** One that gives a chart between a few and a few dozen bars. */
export function periodFor(spanMs: number): Period {
  return spanMs <= 32 * DAY_MS ? 'day' : spanMs <= 200 * DAY_MS ? 'week' : 'month';
}

/** A week begins on Monday. */
export function periodOf(at: number, period: Period): string {
  const date = new Date(at);
  if (period === 'week') date.setDate(date.getDate() - ((date.getDay() + 6) % 7));
  return dayOf(date.getTime(), undefined).slice(0, period === 'month' ? 7 : 10);
}

/** The time that "7d" ago or "2027-01-31" stands for. A day begins at local midnight. */
export function parseMoment(text: string, now: number): number | undefined {
  const [, weeks] = /^(\d+) ?w(?:eeks?)?$/i.exec(text.trim()) ?? [];
  const ago = weeks ? Number(weeks) * 7 * DAY_MS : parseDuration(text);
  if (ago !== undefined) return Math.max(0, now - ago);
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text.trim()) ?? [];
  const at = Date.parse(`${day}T${time ?? '00:00'}`);
  // Date.parse takes 31 February for a day in March.
  return Number.isNaN(at) || new Date(`${day}T00:00Z`).toISOString().slice(0, 10) !== day ? undefined : at;
}
