import path from 'node:path';
import { atMost, type Figure } from './figure.ts';
import { PAWL, succeed, withProject } from './project.ts';
import { interleave, median } from './rounds.ts';

const ROUNDS = 41;
const SCRIPT = path.join(path.dirname(PAWL), '../plugin/hooks/hook.sh');

/** What the plugin adds to each stop of a conversation that has no goal. */
export function idleHook(): Promise<Figure[]> {
  return withProject({ 'input.json': '{"session_id":"a","hook_event_name":"Stop"}' }, async (project) => {
    const stop = async (): Promise<number> =>
      (await succeed(project, ['sh', '-c', 'sh "$0" stop < input.json', SCRIPT])).ms;
    return [atMost('the hook with no goal', median((await interleave(ROUNDS, { stop })).stop), 100, 'ms')];
  });
}
