// Runs a worker, from joining the fleet until it has drained.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import type { Worker, WorkerOptions } from '@temporalio/worker';
import type { FleetSettings } from '../core/run/failover.ts';
import { startDeadman } from '../process/cleanup/deadman.ts';
import { loadOptionalDependency } from '../process/optional-deps.ts';
import { connectionOptions, ping, temporalError, withTemporal } from '../runs/backends/fleet/temporal/client.ts';
import { COMMON_QUEUE, SEAT_QUEUE } from '../runs/backends/fleet/temporal/contract.ts';
import type { Host } from '../runs/host.ts';
import { announceWorker, forgetWorker } from '../store/tables/workers.ts';
import { workflowBundle } from './bundle.ts';
import { HealthCheck } from './health-check.ts';
import { claimHome } from './home.ts';
import { loopActivities } from './loops.ts';
import { RunSlots } from './run-slots.ts';
import type { WorkerContext } from './worker-context.ts';

const FIRES_AT_ONCE = 200;

export interface WorkerSetup extends Pick<WorkerContext, 'status' | 'observer' | 'hurry'> {
  onReady(): void;
}

export function runWorker(given: Host, settings: FleetSettings, setup: WorkerSetup): Promise<void> {
  const { NativeConnection, Runtime, DefaultLogger, Worker, makeTelemetryFilterString } =
    loadOptionalDependency<typeof import('@temporalio/worker')>('@temporalio/worker');
  loadOptionalDependency('@temporalio/activity');
  const { status, observer } = setup;
  const { namespace, failoverMs } = settings;
  const { store } = given;
  // A lease always has at least four fifths of `failoverMs` left. The deadman fires sooner than that, so a frozen
  // worker's agents have ended before its runs move to another worker.
  const guard = (mark: string): (() => void) =>
    startDeadman(mark, path.join(store.home, `alive-${mark}`), 0.75 * failoverMs);
  const host: Host = { ...given, worker: status.name, guard };
  claimHome(store.home);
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
    }).catch((error) => Promise.reject(temporalError(settings, error)));
    let slots: RunSlots | undefined;
    const announce = (): Promise<void> =>
      store.once((db) =>
        announceWorker(db, id, { ...status, runs: slots?.runs ?? [], draining: observer.signal.aborted }, failoverMs),
      );
    const healthCheck = new HealthCheck(
      { 'the database': announce, Temporal: () => ping(client, failoverMs / 2) },
      failoverMs / 2,
    );
    const context: WorkerContext = { ...setup, host, settings, client, healthCheck, queue: `pawl-worker-${id}` };
    slots = new RunSlots(context);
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
        activities: slots.seatActivities,
        maxConcurrentActivityTaskExecutions: status.capacity,
        maxConcurrentActivityTaskPolls: 1,
      }),
      create({
        taskQueue: COMMON_QUEUE,
        workflowBundle: bundle,
        activities: loopActivities(context),
        maxConcurrentActivityTaskExecutions: FIRES_AT_ONCE,
        maxConcurrentActivityTaskPolls: 1,
        maxConcurrentWorkflowTaskPolls: 2,
        stickyQueueScheduleToStartTimeout: failoverMs / 5,
        maxCachedWorkflows: 500,
      }),
      create({
        taskQueue: context.queue,
        activities: slots.stepActivities,
        maxHeartbeatThrottleInterval: failoverMs,
        maxConcurrentActivityTaskExecutions: 4 * status.capacity,
      }),
    ]);
    const running = Promise.all(workers.map((worker) => worker.run()));
    const [seatWorker] = workers;
    const stop = (worker: Worker): void => {
      if (worker.getState() === 'RUNNING') worker.shutdown();
    };
    try {
      await announce();
      setup.onReady();
      await Promise.race([running, observer.signal.aborted || once(observer.signal, 'abort')]);
      // Take no more runs. The other queues are still needed, until the current runs have ended or left.
      stop(seatWorker);
      await slots.allSessionsEnded();
    } finally {
      for (const worker of workers) stop(worker);
      await running.finally(() => healthCheck.close());
      await store.once((db) => forgetWorker(db, id)).catch(() => {});
      await connection.close();
    }
  });
}
