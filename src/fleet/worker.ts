// Runs a worker, from joining the fleet until it has drained.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import type { Worker, WorkerOptions } from '@temporalio/worker';
import type { FleetSettings } from '../core/run/failover.ts';
import { startDeadman } from '../process/cleanup/deadman.ts';
import { loadPeer } from '../process/optional-deps.ts';
import { connectionOptions, ping, unreachable, withTemporal } from '../runs/backends/fleet/temporal/client.ts';
import { COMMON_QUEUE, SEAT_QUEUE } from '../runs/backends/fleet/temporal/contract.ts';
import type { Host } from '../runs/host.ts';
import { announceWorker, forgetWorker } from '../store/tables/workers.ts';
import { workflowBundle } from './bundle.ts';
import { HealthCheck } from './health-check.ts';
import { occupy } from './home.ts';
import { loopActivities } from './loops.ts';
import { RunSlots } from './run-slots.ts';
import type { WorkerContext } from './worker-context.ts';

const FIRES_AT_ONCE = 200;

export type Duty = Pick<WorkerContext, 'status' | 'observer' | 'hurry'> & { onReady(): void };

export function work(given: Host, settings: FleetSettings, duty: Duty): Promise<void> {
  const { NativeConnection, Runtime, DefaultLogger, Worker, makeTelemetryFilterString } =
    loadPeer<typeof import('@temporalio/worker')>('@temporalio/worker');
  loadPeer('@temporalio/activity');
  const { status, observer } = duty;
  const { namespace, failoverMs } = settings;
  const { store } = given;
  // A lease always has at least four fifths of `failoverMs` left. The deadman fires sooner than that, so a frozen
  // worker's agents have ended before its runs move to another worker.
  const guard = (mark: string): (() => void) =>
    startDeadman(mark, path.join(store.home, `alive-${mark}`), 0.75 * failoverMs);
  const host: Host = { ...given, worker: status.name, guard };
  occupy(store.home);
  store.patienceMs = Number.POSITIVE_INFINITY;
  store.leaseMs = failoverMs;
  // The SDK logs every refused activity, and every poll during an outage. Keep only its errors: pawl reports the rest
  // once.
  const logging = { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} };
  const logger = new DefaultLogger('ERROR', ({ message }) =>
    observer.onNote?.('temporal', { kind: 'failed', text: message }),
  );
  Runtime.install({ shutdownSignals: [], logger, telemetryOptions: { logging } });

  return withTemporal(settings, async (client) => {
    const id = `${status.name}-${randomUUID().slice(0, 8)}`;
    const bundle = await workflowBundle(path.join(store.home, 'cache'));
    const connection = await NativeConnection.connect({
      ...connectionOptions(settings),
      metadata: { 'temporal-namespace': namespace },
    }).catch((error) => Promise.reject(unreachable(settings, error)));
    let seats: RunSlots | undefined;
    const announce = (): Promise<void> =>
      store.once((db) =>
        announceWorker(db, id, { ...status, runs: seats?.runs ?? [], draining: observer.signal.aborted }, failoverMs),
      );
    const vigil = new HealthCheck(
      { 'the database': announce, Temporal: () => ping(client, failoverMs / 2) },
      failoverMs / 2,
    );
    const post: WorkerContext = { ...duty, host, settings, client, vigil, queue: `pawl-worker-${id}` };
    seats = new RunSlots(post);
    const create = (options: Omit<WorkerOptions, 'connection'>): Promise<Worker> =>
      Worker.create({
        connection,
        namespace,
        identity: id,
        maxHeartbeatThrottleInterval: failoverMs / 5,
        shutdownGraceTime: '3650 days',
        ...options,
      });
    const workers = await Promise.all([
      // Only one poll at a time, because a task that is given to a frozen worker's open poll is lost until it times
      // out.
      create({
        taskQueue: SEAT_QUEUE,
        activities: seats.holding,
        maxConcurrentActivityTaskExecutions: status.capacity,
        maxConcurrentActivityTaskPolls: 1,
      }),
      create({
        taskQueue: COMMON_QUEUE,
        workflowBundle: bundle,
        activities: loopActivities(post),
        maxConcurrentActivityTaskExecutions: FIRES_AT_ONCE,
        maxConcurrentActivityTaskPolls: 1,
        maxConcurrentWorkflowTaskPolls: 2,
        stickyQueueScheduleToStartTimeout: failoverMs / 5,
        maxCachedWorkflows: 500,
      }),
      create({
        taskQueue: post.queue,
        activities: seats.stepping,
        maxHeartbeatThrottleInterval: failoverMs,
        maxConcurrentActivityTaskExecutions: 4 * status.capacity,
      }),
    ]);
    const running = Promise.all(workers.map((worker) => worker.run()));
    const stop = (worker: Worker | undefined): void => void (worker?.getState() === 'RUNNING' && worker.shutdown());
    try {
      await announce();
      duty.onReady();
      await Promise.race([running, observer.signal.aborted || once(observer.signal, 'abort')]);
      stop(workers[0]);
      await seats.emptied();
    } finally {
      for (const worker of workers) stop(worker);
      await running.finally(() => vigil.close());
      await store.once((db) => forgetWorker(db, id)).catch(() => {});
      await connection.close();
    }
  });
}
