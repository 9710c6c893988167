import type { RunBackend } from './backend.ts';
import { LOCAL_BACKEND } from './local.ts';

/** Takes a run's spec, its result, or a request for a new run. The fleet's code loads only when it is used. */
export async function backendOf({ fleet }: { fleet?: unknown }): Promise<RunBackend> {
  return fleet ? (await import('./fleet/index.ts')).FLEET_BACKEND : LOCAL_BACKEND;
}
