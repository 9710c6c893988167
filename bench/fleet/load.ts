import { setTimeout as sleep } from 'node:timers/promises';
import type { Figure } from '../figure.ts';
import { queueGoals, until, withFleet } from './fleet.ts';
import { measureUsage, PARTS } from './use.ts';

const RUNS = 100;
const WATCH_MS = 20_000;
const AGENT = `echo in >> "$STARTS"; while sleep 5; do echo '{"type":"usage","inputTokens":1}'; done`;

/** The cost of driving runs whose agents are in the middle of a turn, and report their spend every five seconds. */
export function fleetLoad(): Promise<Figure[]> {
  return withFleet({ 'agent.sh': AGENT }, async (fleet) => {
    const workers = await Promise.all(['a', 'b'].map((name) => fleet.worker(name, RUNS / 2)));
    const pids = workers.map(({ pid = 0 }) => pid);
    const idle = measureUsage(fleet, pids);
    await (await queueGoals(fleet, RUNS))();
    await until(() => fleet.starts().length >= RUNS, 500);
    await sleep(5000);
    const before = measureUsage(fleet, pids);
    await sleep(WATCH_MS);
    const after = measureUsage(fleet, pids);
    if (fleet.starts().length > RUNS) throw new Error('Some turns were interrupted, so the load was not steady.');
    return [
      ...PARTS.map((part) => ({
        name: `${RUNS} runs in mid-turn, in cores of ${part}`,
        measured: ((after[part].cpuMs - before[part].cpuMs) / WATCH_MS).toFixed(2),
      })),
      { name: 'The memory of an idle worker', measured: `${(idle.workers.megabytes / 2).toFixed(0)} MB` },
      { name: `With ${RUNS / 2} runs`, measured: `${(after.workers.megabytes / 2).toFixed(0)} MB` },
    ];
  });
}
