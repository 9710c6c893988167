import { atMost, type Figure } from '../figure.ts';
import { allMet, queueGoals, until, withFleet } from './fleet.ts';

const ROUNDS = 3;
const AGENT = 'echo $WORKER >> "$STARTS"; [ $(wc -l < "$STARTS") = 1 ] && sleep 300; touch fixed';

/** From the signal to the start of the agent on the other worker. */
function secondsAfter(signal: NodeJS.Signals): Promise<number> {
  return withFleet({ 'agent.sh': AGENT }, async (fleet) => {
    const [a, b] = await Promise.all([fleet.worker('a', 4), fleet.worker('b', 4)]);
    await (await queueGoals(fleet, 1))();
    await until(() => fleet.starts().length === 1, 20);
    (fleet.starts()[0] === 'a' ? a : b).kill(signal);
    const began = performance.now();
    await until(() => fleet.starts().length === 2, 20);
    const seconds = (performance.now() - began) / 1000;
    await allMet(fleet);
    return seconds;
  });
}

export async function fleetFailover(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [signal, how] of [
    ['SIGKILL', 'killed'],
    ['SIGSTOP', 'frozen'],
  ] as const) {
    const seconds: number[] = [];
    while (seconds.length < ROUNDS) seconds.push(await secondsAfter(signal));
    figures.push(atMost(`After a worker is ${how}, the slowest of ${ROUNDS}`, Math.max(...seconds), 30, ' s', 1));
  }
  return figures;
}
