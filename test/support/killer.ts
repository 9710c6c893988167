import fs from 'node:fs';
import path from 'node:path';

/**
 * Kills pawl at a chosen point, by watching for the journal's entries as they are turned into JSON for the store:
 * as soon as the step is on record, or when its work is done and the outcome is about to be recorded.
 */
const KILLER = `
const points = process.env.KILL_AT.split(',');
const { stringify } = JSON;
const dieAt = (point) => {
  if (!points.includes(point)) return;
  require('node:fs').writeFileSync(__dirname + '/killed-at', point);
  process.kill(process.pid, 'SIGKILL');
};
const begun = new Set();
JSON.stringify = (value, ...rest) => {
  if (/^(step-)?ended$/.test(value?.type)) for (const kind of begun) dieAt(kind + ' done');
  dieAt(value?.type + ' due');
  if (value?.type === 'step-started') {
    begun.add(value.step.kind);
    setImmediate(dieAt, value.step.kind + ' begun');
  }
  return stringify(value, ...rest);
};`;

/** Options for `p.pawl`. A point is "STEP begun", "STEP done" or "EVENT due". The note `killed-at` names the first that came. */
export function killedAt(p, ...points) {
  const killer = path.join(p.notes, 'killer.cjs');
  fs.writeFileSync(killer, KILLER);
  return { env: { KILL_AT: points.join(',') }, wrap: ['sh', '-c', `exec "$0" --require ${killer} "$@"`] };
}
