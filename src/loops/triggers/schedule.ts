// Turns schedules into triggers. A schedule is advanced and its trigger stored in one transaction, so each slot fires
// once however many processes are running, and a crash loses no slot.

import { fireClaim } from '../../core/loops/admission.ts';
import type { LoopNote } from '../../core/loops/history/status.ts';
import { type Loop, type Schedule, whyHalted } from '../../core/loops/loop.ts';
import { type Advance, advance, dueAfter, leewayMs } from '../../core/loops/schedule.ts';
import { count } from '../../core/shared/units.ts';
import type { Db } from '../../store/schema.ts';
import { liveClaims } from '../../store/tables/claims.ts';
import { runsWithStatus } from '../../store/tables/loop-runs.ts';
import { readLoop, readPauseSwitch, writeLoop } from '../../store/tables/loops.ts';
import { addTrigger, finishTrigger, pendingTriggers } from '../../store/tables/triggers.ts';
import { recordNotes } from '../follow-up/notify.ts';
import { type Project, toLoopKey } from '../project.ts';

/** Returns the time of the next slot. */
export async function advanceSchedule(
  project: Project,
  loop: Loop,
  schedule: Schedule,
  early = false,
): Promise<number> {
  const key = toLoopKey(project, loop.name);
  const notes: Omit<LoopNote, 'at'>[] = [];
  const next = await project.store.lockedTransaction(async (db) => {
    const { state } = await readLoop(db, key);
    const all = await readPauseSwitch(db);
    const now = Date.now();
    const known = state.due !== undefined;
    const pausedUntil = whyHalted(loop, state, all, now)
      ? Number.POSITIVE_INFINITY
      : Math.max(all.at, state.unpausedAt ?? 0);
    const { due, slot, missed } = advance(
      loop,
      schedule,
      state,
      now + (early && known ? leewayMs(schedule) : 0),
      pausedUntil,
    );
    await writeLoop(db, key, { state: { ...state, due } });
    if (missed) notes.push({ kind: 'missed', text: missedText(missed, slot !== undefined) });
    if (slot !== undefined) notes.push(...(await takeSlot(db, project, loop, slot)));
    return due.at;
  });
  await recordNotes(project, loop.name, notes);
  return next;
}

/** Called when a schedule that Temporal keeps reaches a slot. */
export async function onFleetSlot(project: Project, loop: Loop, schedule: Schedule, slot: number): Promise<void> {
  const key = toLoopKey(project, loop.name);
  const notes = await project.store.lockedTransaction(async (db) => {
    const { state } = await readLoop(db, key);
    const all = await readPauseSwitch(db);
    await writeLoop(db, key, { state: { ...state, due: dueAfter(schedule, slot, 'UTC') } });
    return whyHalted(loop, state, all, Date.now()) ? [] : takeSlot(db, project, loop, slot);
  });
  await recordNotes(project, loop.name, notes);
}

/** Stores the slot as the loop's trigger, or returns a note that says why the slot is skipped. */
async function takeSlot(db: Db, project: Project, loop: Loop, slot: number): Promise<Omit<LoopNote, 'at'>[]> {
  const key = toLoopKey(project, loop.name);
  if ((await liveClaims(db, fireClaim(project.id, loop.name))).length > 0) {
    return [{ kind: 'skipped', item: '*', text: `The loop ${loop.name} is still running from an earlier fire.` }];
  }
  // Without a source, every slot is the same job. The job is not repeated while its last run waits for a person.
  const waiting = loop.source
    ? undefined
    : (await runsWithStatus(db, project.id, ['waiting', 'proposed'])).find((run) => run.loop === loop.name);
  if (waiting) {
    return [{ kind: 'skipped', item: '*', text: `Run ${waiting.run} is waiting for a person.` }];
  }
  for (const trigger of await pendingTriggers(db, key, 10, 'slot')) await finishTrigger(db, key, trigger);
  await addTrigger(db, key, {
    kind: 'slot',
    item: { id: iso(slot), title: `Scheduled for ${iso(slot)}`, revision: '' },
  });
  return [];
}

function missedText({ slots, from, to, more }: NonNullable<Advance['missed']>, caughtUp: boolean): string {
  const span = slots === 1 ? `at ${iso(from)}` : `from ${iso(from)} to ${iso(to)}`;
  return `${more ? 'More than ' : ''}${count(slots, 'slot')} missed, ${span}. ${caughtUp ? 'Caught up once.' : 'Not caught up.'}`;
}

function iso(at: number): string {
  return new Date(at).toISOString().replace(/\.\d+/, '');
}
