import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, type Figure } from '../figure.ts';
import { PAWL, succeed, withProject } from '../project.ts';
import { loopFile, REPORTER, readProcessUsage, serving } from './serving.ts';

const LOOPS = 1000;
const WATCH_MS = 60_000;

/** Hourly loops whose sources list nothing. They all fire at the start, and then wait. */
export function idleLoops(): Promise<Figure[]> {
  const file = loopFile({ on: { every: '1h' }, source: { command: 'true' }, agent: REPORTER });
  const files = Object.fromEntries(Array.from({ length: LOOPS }, (_, at) => [`.pawl/loops/loop-${at}.md`, file]));
  return withProject(files, (project) =>
    serving(project, async (_, child) => {
      const ready = readProcessUsage(child);
      for (let busy = true; busy; await sleep(2000)) {
        const loops: { lastFireAt?: string; state: string }[] = JSON.parse(
          (await succeed(project, ['node', PAWL, 'loops', '--json'])).stdout,
        );
        busy = loops.some(({ lastFireAt, state }) => !lastFireAt || state !== 'active');
      }
      const fired = readProcessUsage(child);
      await sleep(WATCH_MS);
      const end = readProcessUsage(child);
      const waiting = ((end.cpuMs - fired.cpuMs) / WATCH_MS) * 100;
      const fireMs = (fired.cpuMs - ready.cpuMs) / LOOPS;
      return [
        atMost(`Peak memory with ${LOOPS} loops`, end.peakMegabytes, 150, ' MB', 0),
        atMost('Share of a core between fires', waiting, 1, '%'),
        { name: 'A fire that finds nothing', measured: `${fireMs.toFixed(1)} ms of a core` },
        atMost('Share of a core over the hour', waiting + ((fireMs * LOOPS) / 3_600_000) * 100, 1, '%'),
      ];
    }),
  );
}
