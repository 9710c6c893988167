// The Temporal activities that fire a repository's loops. They read the loop files from origin's default branch.
import { isSlot } from '../core/loops/schedule.ts';
import { fire } from '../loops/dispatch/fire.ts';
import { type Project, withProject } from '../loops/project.ts';
import { onFleetSlot } from '../loops/triggers/schedule.ts';
import { listReadyLoops, pollAndFollow } from '../loops/triggers/tick.ts';
import type { FireInput, LoopActivities } from '../runs/backends/fleet/temporal/contract.ts';
import { syncSchedules } from '../runs/backends/fleet/temporal/schedules.ts';
import { openMirror } from '../workspace/mirrors/mirror.ts';
import { withHeartbeat } from './heartbeat.ts';
import { unlessDrained } from './origin-retry.ts';
import { errorLogger, type WorkerContext } from './worker-context.ts';

export function loopActivities(context: WorkerContext): LoopActivities {
  const { host, observer, client } = context;
  const inMirror = <T>({ remote, loop = 'pawl' }: FireInput, work: (project: Project) => Promise<T>): Promise<T> =>
    withHeartbeat(
      () =>
        unlessDrained(context, async () => {
          const { checkout } = await openMirror(host.store.home, remote, host.env, true);
          // No run events here: each run reports its own, on the worker that drives it.
          const quiet = { signal: observer.signal, onNote: observer.onNote };
          return withProject(checkout, host.env, quiet, (project) => work({ ...project, worker: host.worker }));
        }),
      errorLogger(observer, loop),
    );
  return {
    fire: (input: FireInput, slot: number): Promise<void> =>
      inMirror(input, async (project) => {
        const definition = project.catalog.find(input.loop ?? '')?.definition;
        const schedule = definition?.loop.on.schedule;
        if (!definition) return;
        if (slot > 0 && schedule && isSlot(schedule, slot, 'UTC'))
          await onFleetSlot(project, definition.loop, schedule, slot);
        await fire(project, definition);
      }),
    tend: (input: FireInput): Promise<string[]> =>
      inMirror(input, async (project) => {
        const { catalog } = project;
        for (const { name, error } of catalog.all) if (error) observer.onNote?.(name, { kind: 'failed', text: error });
        await syncSchedules(
          client,
          input,
          catalog.definitions.map(({ loop }) => loop),
        );
        await pollAndFollow(project);
        return (await listReadyLoops(project, true)).map(({ loop }) => loop.name);
      }),
  };
}
