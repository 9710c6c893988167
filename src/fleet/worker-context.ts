import type { Client } from '@temporalio/client';
import type { FleetSettings, WorkerHealth } from '../core/run/failover.ts';
import { errorMessage } from '../core/shared/errors.ts';
import type { Observer } from '../loops/project.ts';
import type { Host } from '../runs/host.ts';
import type { WorkerStatus } from '../store/tables/workers.ts';
import type { HealthCheck } from './health-check.ts';

/** What the activities of one worker share. */
export interface WorkerContext {
  host: Host;
  settings: FleetSettings;
  client: Client;
  healthCheck: HealthCheck;
  status: Omit<WorkerStatus, 'runs' | 'draining'>;
  /** The task queue that only this worker polls. */
  queue: string;
  /** `signal` is aborted when the worker starts to drain. */
  observer: Observer & { signal: AbortSignal };
  /** Aborted when the time for draining is over, so that running steps must be interrupted. */
  hurry: AbortSignal;
}

export function workerHealth({ healthCheck, observer, hurry }: WorkerContext): WorkerHealth {
  return { unreachable: healthCheck.unreachable, draining: observer.signal.aborted, drainExpired: hurry.aborted };
}

/** Returns a function that writes an error to the worker's log. `about` is a run's id or a loop's name. */
export function errorLogger(observer: Observer, about: string): (error: unknown) => void {
  return (error) => observer.onNote?.(about, { kind: 'failed', text: errorMessage(error) });
}
