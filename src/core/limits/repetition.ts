import { normalizeOutput } from '../checks/normalize.ts';

/** This many equal results of one command, with no edit between, end a turn. */
export const REPEATS = 3;

const REMEMBERED = 50;
const COMPARED_CHARACTERS = 20_000;

/** The latest result of each command since the last edit. */
export type Repeats = ReadonlyMap<string, { output: string; times: number; since: number }>;

export function withResult(repeats: Repeats, command: string, printed: string, at: number): Repeats {
  const output = normalizeOutput(printed.slice(-COMPARED_CHARACTERS));
  const earlier = repeats.get(command);
  const same = earlier?.output === output;
  const others = [...repeats].filter(([other]) => other !== command).slice(-REMEMBERED);
  return new Map([
    ...others,
    [command, same ? { ...earlier, times: earlier.times + 1 } : { output, times: 1, since: at }],
  ]);
}
