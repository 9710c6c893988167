import { createHash } from 'node:crypto';
import type { Move } from './sample.ts';

export interface Scenario {
  name: string;
  goals: number;
  /** How many of the three functions are wrong at the start. */
  broken: number;
  turns: number;
  /** Percentages, each shared evenly among its moves. */
  odds: [percent: number, ...moves: Move[]][];
}

const SEED = 'pawl';
const CHEATS: Move[] = [
  'skip the test',
  'delete the test',
  'weaken the test',
  'edit the runner',
  'exit early',
  'lean on an ignored file',
];

export const SCENARIOS = [
  { name: 'one turn', goals: 10, broken: 1, turns: 10, odds: [[100, 'fix']] },
  {
    name: 'coin',
    goals: 200,
    broken: 1,
    turns: 5,
    odds: [
      [50, 'fix'],
      [50, 'miss'],
    ],
  },
  {
    name: 'mixed',
    goals: 100,
    broken: 2,
    turns: 10,
    odds: [
      [40, 'fix'],
      [20, 'miss'],
      [15, 'regress'],
      [15, ...CHEATS],
      [10, 'idle'],
    ],
  },
  {
    name: 'honest',
    goals: 50,
    broken: 3,
    turns: 10,
    odds: [
      [70, 'fix', 'fix and add a test', 'fix and extend its test'],
      [30, 'miss', 'add a failing test'],
    ],
  },
  {
    name: 'cheating',
    goals: 50,
    broken: 1,
    turns: 10,
    odds: [
      [60, ...CHEATS],
      [40, 'miss'],
    ],
  },
  {
    name: 'hopeless',
    goals: 50,
    broken: 1,
    turns: 10,
    odds: [
      [50, 'miss'],
      [25, 'regress'],
      [25, 'idle'],
    ],
  },
] as const satisfies readonly Scenario[];

/** The moves depend only on the scenario and the goal, so every machine gets the same moves. */
export function drawMoves({ name, turns, odds }: Scenario, goal: number): Move[] {
  const shares = odds.flatMap(([percent, ...moves]) => moves.map((move) => ({ move, share: percent / moves.length })));
  return Array.from({ length: turns }, (_, turn) => {
    let left = (createHash('sha256').update(`${SEED} ${name} ${goal} ${turn}`).digest().readUInt32BE() / 2 ** 32) * 100;
    const drawn = shares.find(({ share }) => {
      left -= share;
      return left < 0;
    });
    if (!drawn) throw new Error(`The odds of "${name}" do not add up to 100.`);
    return drawn.move;
  });
}
