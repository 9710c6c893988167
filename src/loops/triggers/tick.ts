import type { LoopDefinition } from '../../config/loop/loop-file.ts';
import { whyHalted } from '../../core/loops/loop.ts';
import { readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import { triggeredLoops } from '../../store/tables/triggers.ts';
import { type FireResult, fire } from '../dispatch/fire.ts';
import { listInterruptedRuns } from '../dispatch/recover.ts';
import { followRuns } from '../follow-up/follow-pr.ts';
import { recordResults } from '../follow-up/record-result.ts';
import { onFleet, type Project, toLoopKey } from '../project.ts';
import { isPolled, pollForge } from './forge-events.ts';
import { advanceSchedule } from './schedule.ts';

/** Fires whatever is due, and returns when all of it has ended. */
export async function tick(project: Project): Promise<FireResult[]> {
  if (onFleet(project)) {
    // On a fleet, Temporal keeps the schedules.
    await (await import('./fleet.ts')).registerWithFleet(project);
  } else {
    for (const { loop } of project.catalog.definitions) {
      if (loop.on.schedule) await advanceSchedule(project, loop, loop.on.schedule, true);
    }
  }
  await pollAndFollow(project);
  return Promise.all((await listReadyLoops(project, true)).map((definition) => fire(project, definition)));
}

/** Polls the forge for events, and follows earlier runs. */
export async function pollAndFollow(project: Project): Promise<void> {
  for (const { loop } of project.catalog.definitions) if (isPolled(project, loop)) await pollForge(project, loop);
  await followRuns(project);
  await recordResults(project, project.id, project.observer);
}

/** The loops that may start and have a trigger or an interrupted run, in the order of their priority. */
export async function listReadyLoops(project: Project, recovering: boolean): Promise<LoopDefinition[]> {
  const { store, catalog } = project;
  const cutOff = recovering ? (await listInterruptedRuns(project)).map(({ loop }) => loop) : [];
  return store.withRetry(async (db) => {
    const names = new Set([...(await triggeredLoops(db, project.id)), ...cutOff]);
    const all = names.size > 0 ? await readPauseSwitch(db) : undefined;
    const ready: LoopDefinition[] = [];
    for (const definition of [...names].flatMap((name) => catalog.find(name)?.definition ?? [])) {
      const { state } = await readLoop(db, toLoopKey(project, definition.loop.name));
      if (all && !whyHalted(definition.loop, state, all, Date.now())) ready.push(definition);
    }
    return ready.sort((a, b) => a.loop.priority - b.loop.priority);
  });
}
