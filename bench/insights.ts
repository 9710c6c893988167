import { atMost, type Figure, milliseconds } from './figure.ts';
import { fillStore, NUMBERED } from './filled.ts';
import { peakMeter } from './peak.ts';
import { PAWL, type Project, succeed, withProject } from './project.ts';
import { interleave, median } from './rounds.ts';

/** Every copy of the run fails one shared test and one test of its own, which is the worst case for memory. */
const UNMET = [
  '--agent',
  `cmd:echo '{"type":"usage","inputTokens":900,"costUsd":0.1}'; touch tried`,
  '--max-turns',
  '1',
  '--check',
  `printf 'not ok 1 - always\\nnot ok 2 - ${NUMBERED}\\n1..2\\n'; exit 1`,
];

async function measure(project: Project, runs: number): Promise<{ ms: number; megabytes: number }> {
  const { node, megabytes } = peakMeter(project);
  const { ms, stdout } = await succeed(project, [...node, PAWL, 'insights', '--json']);
  const { failureModes } = JSON.parse(stdout);
  if (failureModes[0]?.runs !== runs) throw new Error(`The insights do not cover all ${runs} runs.`);
  return { ms, megabytes: megabytes() };
}

/** The first call of `pawl insights` reads every journal. Later calls read the run summaries that it stored. */
export function insights(): Promise<Figure[]> {
  return withProject({ 'README.md': '' }, async (project) => {
    const few = await fillStore(project, 10_000, UNMET);
    const many = await fillStore(project, 100_000, UNMET);
    const first = { few: await measure(few, 10_000), many: await measure(many, 100_000) };
    const later = await interleave(3, { few: () => measure(few, 10_000), many: () => measure(many, 100_000) });
    const fewMs = median(later.few.map(({ ms }) => ms));
    const manyMs = median(later.many.map(({ ms }) => ms));
    const peak = Math.max(...[first.many, ...later.many].map(({ megabytes }) => megabytes));
    return [
      milliseconds('10,000 runs, the first time', first.few.ms),
      milliseconds('100,000, the first time', first.many.ms),
      atMost('The second against the first', first.many.ms / first.few.ms, 10, '×'),
      milliseconds('10,000 runs, after that', fewMs),
      milliseconds('100,000, after that', manyMs),
      atMost('The second against the first, after that', manyMs / fewMs, 10, '×'),
      atMost('Peak memory with 100,000', peak, 200, ' MB', 0),
    ];
  });
}
