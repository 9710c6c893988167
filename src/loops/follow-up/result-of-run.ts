import type { RunState } from '../../core/journal/state.ts';
import type { Host } from '../../runs/host.ts';
import type { Observer } from '../project.ts';

/**
 * Call this after a person's command on a run, so that the run's loop records the result at once. A run with no loop does
 * not load the code for loops.
 */
export async function recordResultOfRun(host: Host, state: RunState, observer: Observer = {}): Promise<RunState> {
  const loop = state.spec.assignment?.loop;
  if (!loop) return state;
  const { recordResults } = await import('./record-result.ts');
  await recordResults(host, loop.project, observer);
  return state;
}
