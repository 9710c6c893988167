import fs from 'node:fs';
import path from 'node:path';

/**
 * Kills pawl at a chosen point, by watching for the journal's entries as they are turned into JSON for the store:
 * as soon as the step is on record, or when its work is done and the outcome is about to be recorded.
 */
const KILLER = `
const [kind, moment] = process.env.KILL_AT.split(' ');
const { stringify } = JSON;
const die = () => process.kill(process.pid, 'SIGKILL');
let open = false;
JSON.stringify = (value, ...rest) => {
  if (open && moment === 'done' && /^(step-)?ended$/.test(value?.type)) die();
  if (value?.type === kind && moment === 'due') die();
  if (value?.type === 'step-started' && value.step.kind === kind) {
    open = true;
    if (moment === 'begun') setImmediate(die);
  }
  return stringify(value, ...rest);
};`;

/** Options for `p.pawl`. `point` is "STEP begun", "STEP done" or "EVENT due". */
export function killedAt(p, point) {
  const killer = path.join(p.notes, 'killer.cjs');
  fs.writeFileSync(killer, KILLER);
  return { env: { KILL_AT: point }, wrap: ['sh', '-c', `exec "$0" --require ${killer} "$@"`] };
}
