import { type Figure, milliseconds } from '../figure.ts';
import { withProject } from '../project.ts';
import { interleave, median } from '../rounds.ts';
import { pawlLoop, TRIVIAL_FILES } from '../speed/loops.ts';
import { withFleet } from './fleet.ts';

const ROUNDS = 5;
const TURNS = 20;

export function fleetTurn(): Promise<Figure[]> {
  return withFleet(TRIVIAL_FILES, async (fleet) => {
    await fleet.worker('w', 1);
    const timings = await interleave(ROUNDS, {
      there: () => pawlLoop(fleet, TURNS, ['--fleet']),
      here: () => withProject(TRIVIAL_FILES, (project) => pawlLoop(project, TURNS)),
    });
    const perTurn = (where: keyof typeof timings): number => median(timings[where].flatMap(({ turns }) => turns));
    return [
      milliseconds('A turn on one machine', perTurn('here')),
      milliseconds('A turn on the fleet', perTurn('there')),
      milliseconds('Added to each turn', perTurn('there') - perTurn('here')),
    ];
  });
}
