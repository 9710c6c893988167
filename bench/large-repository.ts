import { atMost, type Figure, milliseconds } from './figure.ts';
import { shell, withProject } from './project.ts';
import { interleave, median } from './rounds.ts';
import { bashLoop, pawlLoop, type Timing, TRIVIAL_FILES } from './speed/loops.ts';

const FILES = 20_000;
const FILES_IN_A_FOLDER = 50;
const ROUNDS = 5;
const TURNS = 12;

/** The turn benchmark again, where git has many files to look at. */
export function largeRepository(): Promise<Figure[]> {
  const files = Array.from({ length: FILES }, (_, at) => [
    `src/part-${Math.floor(at / FILES_IN_A_FOLDER)}/file-${at}.txt`,
    `This is a line of file ${at}.\n`.repeat(140),
  ]);
  return withProject({ ...TRIVIAL_FILES, ...Object.fromEntries(files) }, async (project) => {
    // With so many loose objects, each commit of the bash loop would start git's gc.
    await shell(project, 'git gc --quiet');
    const { pawl, bash } = await interleave(ROUNDS, {
      pawl: () => pawlLoop(project, TURNS),
      bash: () => bashLoop(project, TURNS),
    });
    const perTurn = (timings: Timing[]): number => median(timings.flatMap(({ turns }) => turns));
    return [
      milliseconds(`A turn of pawl on ${FILES.toLocaleString('en')} files`, perTurn(pawl)),
      milliseconds('A turn of the bash loop', perTurn(bash)),
      atMost('pawl against the bash loop', perTurn(pawl) / perTurn(bash), 2.5, '×'),
    ];
  });
}
