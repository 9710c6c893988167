import { atMost, type Figure, milliseconds } from '../figure.ts';
import { fillStore } from '../filled.ts';
import { PAWL, type Project, succeed, withProject } from '../project.ts';
import { interleave, median } from '../rounds.ts';

const ROUNDS = 15;

/** `pawl runs` on stores that hold copies of one real run, with its events. */
export function manyRuns(): Promise<Figure[]> {
  return withProject({ 'README.md': '' }, async (project) => {
    const few = await fillStore(project, 1000);
    const many = await fillStore(project, 100_000);
    const timing = (home: Project) => async (): Promise<number> => (await succeed(home, ['node', PAWL, 'runs'])).ms;
    const times = await interleave(ROUNDS, { few: timing(few), many: timing(many) });
    return [
      milliseconds('pawl runs with 1,000 stored', median(times.few)),
      milliseconds('With 100,000', median(times.many)),
      atMost('The second against the first', median(times.many) / median(times.few), 2, '×'),
    ];
  });
}
