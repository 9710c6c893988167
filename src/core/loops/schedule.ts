import { Cron } from 'croner';
import { errorMessage } from '../shared/errors.ts';
import { formatDuration } from '../shared/units.ts';
import type { Loop, LoopState, Schedule } from './loop.ts';

/** A slot is a time at which a schedule fires. The slots of a cron pattern are counted one by one, up to this many. */
const MAX_COUNTED = 1000;
const SLOTS_SAMPLED = 400;
/** A slot counts as missed if pawl sees it later than this. */
const LATE_MS = 10 * 60_000;
/** A new cron loop still gets the slot of the minute in which pawl first sees it. */
const THIS_MINUTE_MS = 60_000;

export interface Advance {
  due: NonNullable<LoopState['due']>;
  /** The slot to fire for. */
  slot?: number;
  missed?: { slots: number; from: number; to: number; more: boolean };
}

/**
 * Moves a schedule forward to `now`. However many slots have passed, at most one fires. Slots up to `dropUntil` fell in
 * a pause, so they neither fire nor count as missed.
 */
export function advance(
  { missed: policy }: Pick<Loop, 'missed'>,
  schedule: Schedule,
  state: LoopState,
  now: number,
  dropUntil: number,
): Advance {
  const first = firstDue(schedule, state, now);
  const start = first <= dropUntil ? slotsUntil(schedule, first, Math.min(now, dropUntil)).next : first;
  const dueAt = (at: number): Advance['due'] => ({ at, schedule: JSON.stringify(schedule) });
  if (start > now) return { due: dueAt(start) };
  const { slots, last, beforeLast, next, more } = slotsUntil(schedule, start, now);
  const late = more || now - last > LATE_MS;
  const missed = { slots: late ? slots : slots - 1, from: start, to: late ? last : beforeLast, more };
  return {
    due: dueAt(next),
    ...((!late || policy === 'once') && { slot: last }),
    ...(missed.slots > 0 && { missed }),
  };
}

/** The next slot, for a schedule that may be new or have been edited. */
export function firstDue(schedule: Schedule, { due, firedAt }: LoopState, now: number): number {
  const known = due?.schedule === JSON.stringify(schedule);
  if (!('everyMs' in schedule)) return known ? due.at : slotAfter(schedule, due ? now : now - THIS_MINUTE_MS);
  let at = now;
  if (known) at = due.at;
  else if (due && firedAt) at = Math.max(now, firedAt + schedule.everyMs);
  // A slot more than two intervals away was calculated before the clock was set back.
  return at > now + 2 * schedule.everyMs ? now + schedule.everyMs : at;
}

/**
 * How early a slot may fire. `pawl tick` runs on its own timer, and would lose a whole interval if it came just before
 * a slot.
 */
export function leewayMs(schedule: Schedule): number {
  return 'everyMs' in schedule ? Math.min(schedule.everyMs / 20, 30_000) : 0;
}

interface Slots {
  slots: number;
  last: number;
  beforeLast: number;
  next: number;
  /** There were too many slots to count. */
  more: boolean;
}

function slotsUntil(schedule: Schedule, first: number, until: number): Slots {
  if ('everyMs' in schedule) {
    const slots = Math.floor((until - first) / schedule.everyMs) + 1;
    const next = first + slots * schedule.everyMs;
    return { slots, next, last: next - schedule.everyMs, beforeLast: next - 2 * schedule.everyMs, more: false };
  }
  let slots = 0;
  let beforeLast = first;
  let last = first;
  let next = first;
  for (; next <= until && slots < MAX_COUNTED; slots++) {
    beforeLast = last;
    last = next;
    next = slotAfter(schedule, next);
  }
  const more = next <= until;
  return { slots, beforeLast, more, last: more ? until : last, next: more ? slotAfter(schedule, until) : next };
}

/**
 * The first slot after `time`. A time that a clock change skips fires at the change, and a repeated time fires once.
 */
function slotAfter({ cron, timezone }: Extract<Schedule, { cron: string }>, time: number): number {
  return new Cron(cron, { timezone }).nextRun(new Date(time))?.getTime() ?? Number.MAX_SAFE_INTEGER;
}

/** The number of slots in a day: on average, and on the busiest day of the coming weeks. */
export function slotsPerDay(schedule: Schedule, now: number): { mean: number; most: number } {
  const day = 86_400_000;
  const weeks = 8 * 7 * 86_400_000;
  if ('everyMs' in schedule) return { mean: day / schedule.everyMs, most: Math.ceil(day / schedule.everyMs) };
  const cron = new Cron(schedule.cron, { timezone: schedule.timezone });
  const next = (time: number): number => cron.nextRun(new Date(time))?.getTime() ?? Number.MAX_SAFE_INTEGER;
  const slots = [next(now)];
  for (let at = next(slots[0] ?? now); at < now + weeks && slots.length < SLOTS_SAMPLED; at = next(at)) slots.push(at);
  const span = slots.length < SLOTS_SAMPLED ? Math.max(weeks, (slots[0] ?? now) - now) : (slots.at(-1) ?? now) - now;
  const mean = (slots.length * day) / span;
  const busiest = Math.max(...slots.map((at) => slots.filter((each) => each >= at && each < at + day).length));
  return { mean, most: span < day ? Math.round(mean) : busiest };
}

/** The next slot of a schedule that Temporal runs. Temporal counts intervals from the epoch. */
export function dueAfter(schedule: Schedule, time: number, usualZone: string): Advance['due'] {
  const at =
    'everyMs' in schedule
      ? (Math.floor(time / schedule.everyMs) + 1) * schedule.everyMs
      : slotAfter({ ...schedule, timezone: schedule.timezone ?? usualZone }, time);
  return { at, schedule: JSON.stringify(schedule) };
}

/** Whether `time` is really a slot. Temporal may fire a cron schedule on more days than the pattern means. */
export function isSlot(schedule: Schedule, time: number, usualZone: string): boolean {
  return 'everyMs' in schedule || dueAfter(schedule, time - 1000, usualZone).at <= time;
}

export function findCronError(pattern: string): string | undefined {
  if (!/^(@[a-z]+|[^\s:]+(\s+[^\s:]+){4,5})$/i.test(pattern)) return 'it needs five fields';
  try {
    return slotAfter({ cron: pattern }, 0) === Number.MAX_SAFE_INTEGER ? 'no day ever matches it' : undefined;
  } catch (error) {
    return errorMessage(error).replace(/^CronPattern: /, '');
  }
}

export function describeSchedule(schedule: Schedule): string {
  if ('everyMs' in schedule) return `every ${formatDuration(schedule.everyMs)}`;
  return `cron ${schedule.cron}${schedule.timezone ? ` ${schedule.timezone}` : ''}`;
}
