// A seeded simulation of noisy metrics. The rules for sampling are pawl's own, and the measurements are random numbers.

import { createHash } from 'node:crypto';
import { median, probit } from 'simple-statistics';
import { DEFAULT_BUDGET } from '../src/config/goal/resolve.ts';
import { type CheckResult, unrunnable } from '../src/core/checks/result.ts';
import type { Metric } from '../src/core/goal/goal.ts';
import type { Sample, TreeFacts } from '../src/core/journal/facts.ts';
import { readMetric } from '../src/core/metrics/readings.ts';
import { boundOf, openEndedMetric, satisfies } from '../src/core/metrics/rule.ts';
import type { MetricContext } from '../src/core/metrics/samples.ts';
import { isBeforeFirst, samplingNeed } from '../src/core/metrics/sampling.ts';
import { atLeast, atMost, type Figure } from './figure.ts';

const GOALS = 500;
const START = 1000;
const BASE = 'base';

/** Measures code whose true value is given. */
type Measure = (trueValue: number) => number;

interface Played {
  met: boolean;
  /** For each turn, the samples of the change. The base gets as many. */
  samples: number[];
}

export async function noise(): Promise<Figure[]> {
  const even = [0.1, 0.3].flatMap((level) => {
    // Each target lies halfway between the start and the real gain.
    const metrics: Record<string, Metric> = {
      minimize: openEndedMetric('ms', 'minimize'),
      'relative target': { name: 'ms', comparison: '<=', target: 1 - level, relative: true },
      'fixed target': { name: 'ms', comparison: '<=', target: START * (1 - level) },
    };
    return Object.entries(metrics).flatMap(([kind, metric]) =>
      figuresOf(`${level * 100}% noise, ${kind}`, metric, level),
    );
  });
  return [...even, ...figuresUnderLoad()];
}

/** 10% noise on a machine whose load comes and goes, and a real gain of 30%. */
function figuresUnderLoad(): Figure[] {
  const metric = openEndedMetric('ms', 'minimize');
  const metPercent = (turns: number[]): number => {
    const goals = Array.from({ length: GOALS }, (_, goal) => playPawl(metric, turns, underLoad(`${turns} ${goal}`)));
    return (100 * goals.filter(({ met }) => met).length) / GOALS;
  };
  return [
    atMost('Changing load: met by doing nothing', metPercent(Array(DEFAULT_BUDGET.patience).fill(START)), 1, '%', 1),
    { name: 'Changing load: met by a real gain', measured: `${metPercent([START * 0.7]).toFixed(1)}%` },
  ];
}

/** The load moves by about 15% from one measurement to the next, and slowly returns to the usual. */
function underLoad(seed: string): Measure {
  const measure = seededMeasure(seed, 0.1);
  const move = seededMeasure(`${seed} load`, 0.15);
  let load = 1;
  return (trueValue): number => {
    load = move(load ** 0.97);
    return measure(trueValue * load);
  };
}

function figuresOf(name: string, metric: Metric, level: number): Figure[] {
  const playAll = (play: typeof playPawl, turns: number[]): Played[] =>
    Array.from({ length: GOALS }, (_, goal) => play(metric, turns, seededMeasure(`${name} ${turns} ${goal}`, level)));
  const metPercent = (goals: Played[]): number => (100 * goals.filter(({ met }) => met).length) / GOALS;
  const nothing: number[] = Array(DEFAULT_BUDGET.patience).fill(START);
  const gain = [START * (1 - 2 * level)];
  const ofNothing = playAll(playPawl, nothing);
  const ofGain = playAll(playPawl, gain);
  const samples = (goals: Played[]): number => median(goals.flatMap((goal) => goal.samples));
  const oneSample = [nothing, gain].map((turns) => `${metPercent(playAll(playOneSample, turns)).toFixed(1)}%`);
  return [
    atMost(`${name}: met by doing nothing`, metPercent(ofNothing), 1, '%', 1),
    atLeast(`${name}: met by a real gain`, metPercent(ofGain), 95, '%', 1),
    atMost(`${name}: samples a turn, with no gain`, samples(ofNothing), 10, '', 0),
    atMost(`${name}: samples a turn, with the gain`, samples(ofGain), 10, '', 0),
    { name: `${name}: a loop that trusts one sample`, measured: oneSample.join(' and ') },
  ];
}

/** Log-normal noise: each measurement is the true value times a random factor. */
function seededMeasure(seed: string, level: number): Measure {
  let drawn = 0;
  return (trueValue): number => {
    const uniform = (createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() + 0.5) / 2 ** 32;
    return trueValue * Math.exp(level * probit(uniform));
  };
}

/** `turns` has the true value after each turn. */
function playPawl(metric: Metric, turns: readonly number[], measure: Measure): Played {
  const resultOf = (ms: number): CheckResult[] => [{ ...unrunnable(''), exit: 0, findings: [], metrics: { ms } }];
  const facts: Record<string, TreeFacts> = {};
  const setting = {
    goal: { checks: [], unprotect: [], metrics: [metric] },
    start: resultOf(measure(START)),
    facts,
    baseTree: BASE,
  };
  const samples: number[] = [];
  for (const [turn, trueValue] of turns.entries()) {
    const tree = `turn ${turn}`;
    const context: MetricContext = { ...setting, tree, bestCheckpoint: { tree: BASE } };
    const results = resultOf(measure(trueValue));
    for (let need = samplingNeed(context, results, true); need; need = samplingNeed(context, results, true)) {
      const { samples: ofBase = [], pairs } = facts[need.tree] ?? {};
      const take = (value: number): Sample => ({ ms: measure(value) });
      if (need.tree === BASE) {
        facts[BASE] = { samples: [...ofBase, take(START)] };
        continue;
      }
      const pair = isBeforeFirst({ pairs }, BASE)
        ? { before: take(START), after: take(trueValue) }
        : { after: take(trueValue), before: take(START) };
      facts[need.tree] = { pairs: { [BASE]: [...(pairs?.[BASE] ?? []), pair] } };
    }
    samples.push(facts[tree]?.pairs?.[BASE]?.length ?? 0);
    if (readMetric(context, metric, results).holds) return { met: true, samples };
  }
  return { met: false, samples };
}

function playOneSample(metric: Metric, turns: readonly number[], measure: Measure): Played {
  const bound = boundOf(metric, measure(START)) as number;
  return { met: turns.some((trueValue) => satisfies(metric, measure(trueValue), bound)), samples: [1] };
}
