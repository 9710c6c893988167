import type { Definition } from '../../config/loop/loop-file.ts';
import { haltOf } from '../../core/loops/loop.ts';
import { readLoop, readSwitch } from '../../store/tables/loops.ts';
import { triggeredLoops } from '../../store/tables/triggers.ts';
import { type Fired, fire } from '../dispatch/fire.ts';
import { cutOffRuns } from '../dispatch/recover.ts';
import { followRuns } from '../follow-up/follow-pr.ts';
import { settle } from '../follow-up/record-result.ts';
import { keyOf, onFleet, type Project } from '../project.ts';
import { isPolled, pollForge } from './forge-events.ts';
import { moveOn } from './schedule.ts';

/** Fires whatever is due, and returns when all of it has ended. */
export async function tick(project: Project): Promise<Fired[]> {
  if (onFleet(project)) {
    // On a fleet, Temporal keeps the schedules.
    await (await import('./fleet.ts')).enlist(project);
  } else {
    for (const { loop } of project.catalog.definitions) {
      if (loop.on.schedule) await moveOn(project, loop, loop.on.schedule, true);
    }
  }
  await lookAround(project);
  return Promise.all((await readyLoops(project, true)).map((definition) => fire(project, definition)));
}

/** Polls the forge for events, and follows earlier runs. */
export async function lookAround(project: Project): Promise<void> {
  for (const { loop } of project.catalog.definitions) if (isPolled(project, loop)) await pollForge(project, loop);
  await followRuns(project);
  await settle(project, project.id, project.observer);
}

/** The loops that may start and have a trigger or an interrupted run, in the order of their priority. */
export async function readyLoops(project: Project, recovering: boolean): Promise<Definition[]> {
  const { store, catalog } = project;
  const cutOff = recovering ? (await cutOffRuns(project)).map(({ loop }) => loop) : [];
  return store.withRetry(async (db) => {
    const names = new Set([...(await triggeredLoops(db, project.id)), ...cutOff]);
    const all = names.size > 0 ? await readSwitch(db) : undefined;
    const ready: Definition[] = [];
    for (const definition of [...names].flatMap((name) => catalog.find(name)?.definition ?? [])) {
      const { state } = await readLoop(db, keyOf(project, definition.loop.name));
      if (all && !haltOf(definition.loop, state, all, Date.now())) ready.push(definition);
    }
    return ready.sort((a, b) => a.loop.priority - b.loop.priority);
  });
}
