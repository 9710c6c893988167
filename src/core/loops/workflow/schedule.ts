// When the Actions workflow starts a job by the clock. Every job is billed, even if nothing is due.

import { CronPattern } from 'croner';
import type { Loop } from '../loop.ts';
import { isServedByEvents, type WorkflowEvents } from './events.ts';

export const HOUR_MS = 3_600_000;
/** The periods that divide a day. One job a day is the least, because GitHub evicts a cache that is not used. */
const PERIOD_HOURS = [1, 2, 3, 4, 6, 8, 12, 24];
/** The period of the jobs that find what no event announced, such as a fork's pull request. */
const FALLBACK_HOURS = 6;
/** GitHub's schedules are most often late at the full hour. */
const QUIET_MINUTE = 17;
/** GitHub starts scheduled jobs no closer together than this. */
const LEAST_GAP_MINUTES = 5;
const DAYS_IN_MONTH = 30;
const EVERY_WEEKDAY = [0, 1, 2, 3, 4, 5, 6];

/** One entry under `on.schedule`. */
export interface JobTimes {
  minutes: number[];
  hours: number[];
  weekdays: number[];
  timezone?: string;
}

export function workflowSchedule(loops: readonly Loop[], events: WorkflowEvents): JobTimes[] {
  const fixed = loops.flatMap(({ on: { schedule } }) =>
    schedule && 'cron' in schedule ? timesOfCron(schedule.cron, schedule.timezone) : [],
  );
  const periods = loops.flatMap((loop) => periodOf(loop, events) ?? []);
  if (!fixed.some(({ weekdays }) => weekdays.length === EVERY_WEEKDAY.length)) periods.push(24);
  const all = periods.length > 0 ? [timesOfPeriod(Math.min(...periods)), ...fixed] : fixed;
  return [...new Map(all.map((times) => [JSON.stringify(times), times])).values()];
}

export function jobsPerMonth(schedule: readonly JobTimes[]): number {
  const perWeek = schedule.map(({ minutes, hours, weekdays }) => minutes.length * hours.length * weekdays.length);
  return Math.round((perWeek.reduce((sum, jobs) => sum + jobs, 0) * DAYS_IN_MONTH) / EVERY_WEEKDAY.length);
}

export function toCron({ minutes, hours, weekdays }: JobTimes): string {
  const field = (values: number[], all: number): string => (values.length === all ? '*' : values.join(','));
  return `${minutes.join(',')} ${field(hours, 24)} * * ${field(weekdays, EVERY_WEEKDAY.length)}`;
}

/**
 * The hours between the jobs that a loop needs. An interval gets two jobs: GitHub starts a job late by a varying time,
 * so with one job for each interval, some intervals would get none.
 */
function periodOf(loop: Loop, events: WorkflowEvents): number | undefined {
  const { schedule, github } = loop.on;
  const fallback = github ? FALLBACK_HOURS : undefined;
  if (!schedule || !('everyMs' in schedule)) return fallback;
  const wanted = PERIOD_HOURS.findLast((hours) => 2 * hours * HOUR_MS <= schedule.everyMs) ?? 1;
  return isServedByEvents(loop, events) ? FALLBACK_HOURS : Math.min(wanted, fallback ?? wanted);
}

function timesOfPeriod(period: number): JobTimes {
  const hours = Array.from({ length: 24 / period }, (_, index) => index * period);
  return { minutes: [QUIET_MINUTE], hours, weekdays: EVERY_WEEKDAY };
}

/**
 * GitHub knows only the plainest cron patterns. Days of the month and months are left out, which costs nothing for a
 * loop with one time a day, because every day gets a job anyway.
 */
function timesOfCron(cron: string, timezone: string | undefined): JobTimes {
  const pattern = new CronPattern(cron);
  const listed = (flags: number[]): number[] => flags.flatMap((flag, value) => (flag ? [value] : []));
  return {
    minutes: spaceOut(listed(pattern.minute)),
    hours: listed(pattern.hour),
    weekdays: pattern.starDOM ? listed(pattern.dayOfWeek) : EVERY_WEEKDAY,
    timezone,
  };
}

/** Keeps the later of two minutes that are too close, since its job also fires the earlier slot. */
function spaceOut(minutes: readonly number[]): number[] {
  const kept: number[] = [];
  for (const minute of minutes.toReversed()) {
    const toNext = (kept[0] ?? Number.POSITIVE_INFINITY) - minute;
    const fromLastHour = minute + 60 - (kept.at(-1) ?? minute);
    if (Math.min(toNext, fromLastHour) >= LEAST_GAP_MINUTES) kept.unshift(minute);
  }
  return kept;
}
