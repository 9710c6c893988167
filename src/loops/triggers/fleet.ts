import { readFleetSettings } from '../../config/fleet.ts';
import { withTemporal } from '../../runs/backends/fleet/temporal/client.ts';
import { addRepository } from '../../runs/backends/fleet/temporal/schedules.ts';
import type { Project } from '../project.ts';

/** Registers the repository with the fleet, which then runs its loops even after this process has ended. */
export function registerWithFleet({ env, place }: Project): Promise<void> {
  const settings = readFleetSettings(env);
  return withTemporal(settings, (client) => addRepository(client, settings, place.remote ?? ''));
}
