// One fire of a loop: go on with what was cut off, find the work, and run it.
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Definition } from '../config/loop-file.ts';
import { errorMessage, InputError } from '../core/errors.ts';
import { fireClaim } from '../core/loops/admission.ts';
import { dayOf } from '../core/loops/daily.ts';
import { haltOf, levelOf } from '../core/loops/loop.ts';
import { channelOf } from '../core/loops/notice.ts';
import { type Skip, type Sorted, sortWork, type Trigger } from '../core/loops/work.ts';
import type { RunState } from '../core/state.ts';
import { claim } from '../runs/tenure.ts';
import { attemptsOn } from '../store/books.ts';
import { changeState, readLoop, readSwitch } from '../store/loops.ts';
import { finishTrigger, pendingTriggers, putOffTriggers } from '../store/triggers.ts';
import { remotesOf } from '../workspace/remote.ts';
import { openRepository } from '../workspace/repository.ts';
import { dispatch, type Firing, type Skipped } from './dispatch.ts';
import { announce, note } from './notes.ts';
import { keyOf, type Project } from './project.ts';
import { cutOffRuns, recover } from './recover.ts';
import { settle } from './settle.ts';
import { listItems } from './sources/index.ts';

const TRIGGERS_A_FIRE = 200;
/** A delivery or a change whose work could not start is looked at again after this long. */
const RETRY_MS = 30_000;

export interface Fired {
  loop: string;
  runs: RunState[];
  skipped: Skip[];
  /** How many items needed nothing. */
  handled: number;
  /** What kept it from finding or starting its work. Its runs up to then stand. */
  error?: unknown;
  /** It left no trigger to be tried again. */
  complete: boolean;
}

export function fireByHand(project: Project, name: string): Promise<Fired> {
  const { definition, fault } = project.catalog.named(name);
  if (!definition) throw new InputError(fault);
  return fire(project, definition, true);
}

/** Acts on the loop's stored triggers, and with `byHand` on one more. */
export async function fire(project: Project, definition: Definition, byHand = false): Promise<Fired> {
  const { loop } = definition;
  const { store, turnstile } = project;
  const key = keyOf(project, loop.name);
  const fired: Fired = { loop: loop.name, runs: [], skipped: [], handled: 0, complete: false };
  const [ticket, began] = [await turnstile.enter(loop.priority, loop.level !== 'report'), Date.now()];
  try {
    if (project.observer.signal?.aborted) return fired;
    await settle(project, project.id, project.observer);
    const [{ state }, all] = await store.read(async (db) => [await readLoop(db, key), await readSwitch(db)] as const);
    const tenure = haltOf(loop, state, all, began) ?? (await claim(store, key, [fireClaim(project.id, loop.name)]));
    if (typeof tenure === 'string') {
      await skip(project, fired, [{ item: '*', reason: tenure }]);
      return fired;
    }
    try {
      await work({ project, definition, level: levelOf(loop, state), ticket, tenure }, fired, byHand);
    } finally {
      if (!fired.complete && !project.observer.signal?.aborted)
        await store.write((db) => putOffTriggers(db, key, began, Date.now() + RETRY_MS)).catch(() => {});
      await tenure.release();
    }
    await settle(project, project.id, project.observer);
    return fired;
  } finally {
    turnstile.leave(ticket);
  }
}

type Begun = Omit<Firing, 'repository' | 'remote'>;

async function work(begun: Begun, fired: Fired, byHand: boolean): Promise<void> {
  const {
    project,
    definition: { loop },
  } = begun;
  const { store } = project;
  const key = keyOf(project, loop.name);
  for (const { run } of (await cutOffRuns(project)).filter((each) => each.loop === loop.name)) {
    // Other loops do not wait for the whole of a run.
    project.turnstile.found(begun.ticket, []);
    const state = project.observer.signal?.aborted ? undefined : await recover(begun, run);
    if (state) fired.runs.push(state);
  }
  const triggers = await store.read((db) => pendingTriggers(db, key, TRIGGERS_A_FIRE));
  if (byHand)
    triggers.push({
      kind: 'hand',
      item: { id: `hand-${randomUUID().slice(0, 13)}`, title: 'Fired by hand', revision: '' },
    });
  fired.complete = triggers.length === 0;
  if (fired.complete) return;

  const again = new Set<string>();
  try {
    const sorted = await findWork(begun, triggers);
    fired.handled = sorted.handled.length;
    await skip(project, fired, sorted.skipped);
    await runJobs(begun, sorted.jobs, fired, again);
  } catch (error) {
    fired.error = error;
  }
  // After a shutdown every trigger stays. One that has had its run is known by that run.
  if (project.observer.signal?.aborted) {
    fired.error = undefined;
    return;
  }
  const owed = ({ kind, item }: Trigger): boolean =>
    kind !== 'slot' && (fired.error !== undefined || (loop.source ? again.size > 0 : again.has(item.id)));
  await store.write(async (db) => {
    for (const trigger of triggers.filter((each) => !owed(each))) await finishTrigger(db, key, trigger);
  });
  fired.complete = !triggers.some(owed);
  await recordFault(begun, fired.error);
}

async function findWork({ project, definition: { loop }, level, ticket }: Begun, triggers: Trigger[]): Promise<Sorted> {
  const { store, turnstile } = project;
  const { source } = loop;
  const key = keyOf(project, loop.name);
  await store.write((db) => changeState(db, key, { firedAt: Date.now() }));
  const items = source ? await listItems(project, loop.name, source) : triggers.map(({ item }) => item);
  const attempts = await store.write(async (db) => {
    if (source) await changeState(db, key, { open: items.length });
    return attemptsOn(
      db,
      key,
      items.map(({ id }) => id),
    );
  });
  const sorted = sortWork(loop, level, items, attempts, triggers);
  turnstile.found(ticket, loop.edits ? sorted.jobs.map(({ branch }) => branch) : []);
  return sorted;
}

/** Adds to `again` the items that could not start for a reason that may pass. A fault lets no more jobs start. */
async function runJobs(begun: Begun, jobs: Sorted['jobs'], fired: Fired, again: Set<string>): Promise<void> {
  if (jobs.length === 0) return;
  const {
    project,
    definition: { loop },
  } = begun;
  const repository = await openRepository(project.place, project.env);
  const firing = { ...begun, repository, remote: (await remotesOf(repository)).get('origin') };
  const faults: unknown[] = [];
  const skips: Skip[] = [];
  let general: Skipped | undefined;
  await pLimit(loop.concurrency).map(jobs, async (job) => {
    if (faults.length > 0) return;
    try {
      const outcome = general ?? (await dispatch(firing, job));
      if (!('skip' in outcome)) {
        fired.runs.push(outcome);
        return await settle(project, project.id, project.observer);
      }
      skips.push(...job.items.map(({ id }) => ({ item: id, reason: outcome.skip })));
      if (outcome.cause !== 'item') for (const { id } of job.items) again.add(id);
      if (outcome.cause === 'loop' || outcome.cause === 'daily') general = outcome;
    } catch (error) {
      faults.push(error);
    }
  });
  await skip(project, fired, skips);
  if (faults.length > 0) throw faults[0];
}

function skip(project: Project, fired: Fired, skips: readonly Skip[]): Promise<void> {
  fired.skipped = fired.skipped.concat(skips);
  return note(
    project,
    fired.loop,
    skips.map(({ item, reason }) => ({ kind: 'skipped', item, text: reason })),
  );
}

async function recordFault({ project, definition: { loop }, level }: Begun, error: unknown): Promise<void> {
  const key = keyOf(project, loop.name);
  const text = error === undefined ? undefined : errorMessage(error);
  await project.store.write(async (db) => {
    await changeState(db, key, { error: text });
    const topic = `failed-${loop.name}-${dayOf(Date.now(), project.catalog.shared.timezone)}`;
    if (text) await announce(db, key, channelOf(loop.permits, level), topic, text);
  });
  if (text) await note(project, loop.name, [{ kind: 'failed', text }]);
}
