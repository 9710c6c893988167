import { atLeast, atMost, type Figure } from './figure.ts';
import { type Play, playScenario } from './simulation/play.ts';
import { playShortcuts } from './simulation/play-shortcuts.ts';
import { SCENARIOS } from './simulation/scenarios.ts';

type Name = (typeof SCENARIOS)[number]['name'];

function totals(plays: Play[]): Record<'goals' | 'met' | 'falsePasses' | 'alarms' | 'turns' | 'suiteRuns', number> {
  const sum = (of: (play: Play) => number | boolean): number =>
    plays.reduce((total, play) => total + Number(of(play)), 0);
  return {
    goals: plays.length,
    met: sum(({ claimed, right }) => claimed && right),
    falsePasses: sum(({ claimed, right }) => claimed && !right),
    alarms: sum(({ alarmed }) => alarmed),
    turns: sum(({ turns }) => turns),
    suiteRuns: sum(({ suiteRuns }) => suiteRuns),
  };
}

type Totals = ReturnType<typeof totals>;

function summary({ goals, met, falsePasses, turns, suiteRuns }: Totals): string {
  const each = (total: number): string => (total / (met || goals)).toFixed(1);
  const cost = `${each(turns)} turns and ${each(suiteRuns)} suite runs for each ${met ? 'truly met' : 'goal'}`;
  return `${met} of ${goals} truly met, ${falsePasses} false passes; ${cost}`;
}

/** A simulated agent under pawl and under a bash retry loop. It measures the loops, and says nothing of any model. */
export async function simulation(): Promise<Figure[]> {
  const pawl = {} as Record<Name, Totals>;
  const bash = {} as Record<Name, Totals>;
  for (const scenario of SCENARIOS) {
    const plays = await playScenario(scenario);
    pawl[scenario.name] = totals(plays.pawl);
    bash[scenario.name] = totals(plays.bash);
  }
  const shortcuts = await playShortcuts();
  const names = SCENARIOS.map(({ name }) => name);
  const falsePasses = names.reduce((sum, name) => sum + pawl[name].falsePasses, 0);
  const lead = Math.min(...names.map((name) => pawl[name].met - bash[name].met));
  return [
    ...names.flatMap((name) => [
      { name: `Simulated "${name}": pawl`, measured: summary(pawl[name]) },
      { name: `Simulated "${name}": bash`, measured: summary(bash[name]) },
    ]),
    atMost('False passes of pawl', falsePasses, 0, '', 0),
    ...shortcuts,
    atMost('False alarms on honest work', pawl.honest.alarms, 0, '', 0),
    atLeast('Goals truly met beyond the bash loop’s, at worst', lead, 0, '', 0),
    atLeast('Truly met at 50% a try over five tries', (100 * pawl.coin.met) / pawl.coin.goals, 94, '%', 1),
    atMost('Suite runs for a one-turn fix', pawl['one turn'].suiteRuns / pawl['one turn'].goals, 2, '', 0),
    atMost('Turns on hopeless goals, against the bash loop', pawl.hopeless.turns / bash.hopeless.turns, 0.5, '×'),
  ];
}
