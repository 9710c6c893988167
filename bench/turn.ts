import { atMost, type Figure, milliseconds } from './figure.ts';
import { withProject } from './project.ts';
import { interleave, median } from './rounds.ts';
import { bashLoop, pawlLoop, sandcastleLoop, type Timing, TRIVIAL_FILES } from './speed/loops.ts';
import { installSandcastle, SANDCASTLE_VERSION } from './speed/sandcastle.ts';

const ROUNDS = 9;
const TURNS = 20;

/** What a turn costs when the agent and the check cost next to nothing. */
export async function turn(): Promise<Figure[]> {
  installSandcastle();
  const inNewProject = (loop: typeof pawlLoop) => (): Promise<Timing> =>
    withProject(TRIVIAL_FILES, (project) => loop(project, TURNS));
  const { pawl, bash, sandcastle } = await interleave(ROUNDS, {
    pawl: inNewProject(pawlLoop),
    bash: inNewProject(bashLoop),
    sandcastle: inNewProject(sandcastleLoop),
  });
  const perTurn = (timings: Timing[]): number => median(timings.flatMap(({ turns }) => turns));
  const whole = (timings: Timing[]): number => median(timings.map(({ wholeMs }) => wholeMs));
  return [
    milliseconds('A turn of pawl', perTurn(pawl)),
    milliseconds('A turn of the bash loop', perTurn(bash)),
    milliseconds(`A turn of sandcastle ${SANDCASTLE_VERSION}`, perTurn(sandcastle)),
    atMost('pawl against sandcastle', perTurn(pawl) / perTurn(sandcastle), 0.75, '×'),
    milliseconds(`${TURNS} turns of pawl, from start to exit`, whole(pawl)),
    milliseconds(`${TURNS} turns of the bash loop`, whole(bash)),
    milliseconds(`${TURNS} turns of sandcastle`, whole(sandcastle)),
  ];
}
