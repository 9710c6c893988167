import { atMost, type Figure, milliseconds } from './figure.ts';
import { PAWL, succeed, withProject } from './project.ts';
import { interleave, median } from './rounds.ts';

const ROUNDS = 41;

/** How long the command takes to start. */
export function help(): Promise<Figure[]> {
  return withProject({ 'README.md': '' }, async (project) => {
    const timing = (args: string[]) => async (): Promise<number> => (await succeed(project, ['node', ...args])).ms;
    const { pawl, node } = await interleave(ROUNDS, { pawl: timing([PAWL, '--help']), node: timing(['-e', '0']) });
    return [
      milliseconds('pawl --help', median(pawl)),
      milliseconds('node -e 0', median(node)),
      atMost('pawl against node', median(pawl) / median(node), 2, '×'),
    ];
  });
}
