import { atLeast, type Figure, milliseconds } from '../figure.ts';
import { allMet, queueGoals, withFleet } from './fleet.ts';
import { measureUsage, PARTS } from './use.ts';

const GOALS_EACH = 50;
const RUNS_EACH = 10;
const SLEEP_S = 45;

function onWorkers(workers: number): Promise<{ ms: number; cpu: Figure[] }> {
  const goals = workers * GOALS_EACH;
  return withFleet({ 'agent.sh': `sleep ${SLEEP_S}; touch fixed` }, async (fleet) => {
    const handOver = await queueGoals(fleet, goals);
    const children = await Promise.all(Array.from({ length: workers }, (_, at) => fleet.worker(`w${at}`, RUNS_EACH)));
    const pids = children.map(({ pid = 0 }) => pid);
    const began = Date.now();
    const before = measureUsage(fleet, pids);
    await handOver();
    const ends = (await allMet(fleet)).map(({ updatedAt }) => Date.parse(updatedAt));
    const after = measureUsage(fleet, pids);
    return {
      ms: Math.max(...ends) - began,
      cpu: PARTS.map((part) =>
        milliseconds(`Processor time for a goal, of ${part}`, (after[part].cpuMs - before[part].cpuMs) / goals),
      ),
    };
  });
}

/** Times from the first submission to the last ending. Goals grow with workers, so linear scaling gives equal times. */
export async function fleetScale(): Promise<Figure[]> {
  const four = await onWorkers(4);
  const two = await onWorkers(2);
  const one = await onWorkers(1);
  return [
    milliseconds(`${GOALS_EACH} goals for each worker, on 1 worker`, one.ms),
    milliseconds('On 2 workers', two.ms),
    milliseconds('On 4 workers', four.ms),
    atLeast('2 workers, as a share of linear', (100 * one.ms) / two.ms, 80, '%', 0),
    atLeast('4 workers, as a share of linear', (100 * one.ms) / four.ms, 70, '%', 0),
    ...four.cpu,
  ];
}
