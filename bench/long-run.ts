import { atMost, type Figure, milliseconds } from './figure.ts';
import { withProject } from './project.ts';
import { interleave, median } from './rounds.ts';
import { pawlLoop, TRIVIAL_FILES } from './speed/loops.ts';

const ROUNDS = 7;
/** How many turns before and after turn 10, and turn 100, are included in its median. */
const AROUND = 5;
/** The largest ratio that still counts as no growth, to allow for noise. */
const FLAT = 1.2;

/** Whether a turn costs more as the run's history grows. */
export async function longRun(): Promise<Figure[]> {
  const { pawl } = await interleave(ROUNDS, {
    pawl: () => withProject(TRIVIAL_FILES, (project) => pawlLoop(project, 100 + AROUND + 1)),
  });
  const near = (turn: number): number =>
    median(pawl.flatMap(({ turns }) => turns.slice(turn - 1 - AROUND, turn + AROUND)));
  return [
    milliseconds('Turn 10', near(10)),
    milliseconds('Turn 100', near(100)),
    atMost('Turn 100 against turn 10', near(100) / near(10), FLAT, '×'),
  ];
}
