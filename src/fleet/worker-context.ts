import type { Client } from '@temporalio/client';
import type { FleetSettings, Footing } from '../core/run/failover.ts';
import { errorMessage } from '../core/shared/errors.ts';
import type { Observer } from '../loops/project.ts';
import type { Host } from '../runs/host.ts';
import type { WorkerStatus } from '../store/tables/workers.ts';
import type { Vigil } from './health-check.ts';

/** What the activities of one worker share. */
export interface Post {
  host: Host;
  settings: FleetSettings;
  client: Client;
  vigil: Vigil;
  status: Omit<WorkerStatus, 'runs' | 'draining'>;
  /** Its own task queue. */
  queue: string;
  /** Its signal says that the worker is draining. */
  observer: Observer & { signal: AbortSignal };
  /** Fires when the steps in hand may no longer finish. */
  hurry: AbortSignal;
}

export function footingOf({ vigil, observer, hurry }: Post): Footing {
  return { away: vigil.away, draining: observer.signal.aborted, hurried: hurry.aborted };
}

/** `about` is a run's id or a loop's name. */
export function logFault(observer: Observer, about: string): (error: unknown) => void {
  return (error) => observer.onNote?.(about, { kind: 'failed', text: errorMessage(error) });
}
