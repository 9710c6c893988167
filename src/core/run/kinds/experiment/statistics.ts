// Confidence intervals and a significance test that are valid for a small number of trials.
import type { Estimate } from '../../../journal/experiment.ts';

const Z = 1.96;
/** Student's t at 97.5%, from one degree of freedom up. */
const T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
const SHUFFLES = 10_000;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function rounded(value: number, low: number, high: number): Estimate {
  const round = (amount: number): number => Number(amount.toFixed(6));
  return { value: round(value), low: round(Math.max(0, low)), high: round(high) };
}

/** A proportion with Wilson's interval, which stays wide when no try or every try is a hit. */
export function estimateProportion(hits: number, tries: number): Estimate | null {
  if (tries === 0) return null;
  const middle = (hits + Z ** 2 / 2) / (tries + Z ** 2);
  const half = (Z / (tries + Z ** 2)) * Math.sqrt((hits * (tries - hits)) / tries + Z ** 2 / 4);
  return rounded(hits / tries, middle - half, Math.min(1, middle + half));
}

/** A mean with Student's interval, for amounts that are never negative. */
export function estimateMean(values: readonly number[]): Estimate | null {
  const freedom = values.length - 1;
  const centre = mean(values);
  if (values.length === 0) return null;
  if (values.length === 1) return { value: centre, low: 0, high: null };
  const variance = values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / freedom;
  const half = (T[freedom - 1] ?? Z + 2.4 / freedom + 3 / freedom ** 2) * Math.sqrt(variance / values.length);
  return rounded(centre, centre - half, centre + half);
}

/**
 * The smallest p-value that the permutation test can give: of all ways to split the values, two are wholly one-sided.
 */
export function smallestPValue(strata: number, aSide: number): number {
  let ways = 1;
  for (let at = 1; at <= aSide; at++) ways *= (aSide + at) / at;
  return 2 / ways ** strata;
}

/** Park and Miller's generator, from a fixed seed, so that the same trials always give the same answer. */
function seededRandom(): () => number {
  let seed = 20_270_131;
  return (): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
}

/**
 * A two-sided permutation test. Each stratum has as many values for one side as for the other, and values change sides
 * only within it, so a hard case is never mistaken for a bad configuration.
 */
export function permutationTest(strata: readonly (readonly [readonly number[], readonly number[]])[]): number {
  const pools = strata.map(([first, second]) => [...first, ...second]);
  // The first half of each pool is one side, and the second half is the other.
  const gap = (): number => {
    let sum = 0;
    for (const pool of pools) {
      for (const [at, value] of pool.entries()) sum += 2 * at < pool.length ? value : -value;
    }
    return Math.abs(sum);
  };
  const seen = gap();
  const random = seededRandom();
  let asLarge = 1;
  for (let shuffle = 0; shuffle < SHUFFLES; shuffle++) {
    for (const pool of pools) {
      for (let at = 0; 2 * at < pool.length; at++) {
        const other = at + Math.floor(random() * (pool.length - at));
        [pool[at], pool[other]] = [pool[other] as number, pool[at] as number];
      }
    }
    asLarge += Number(gap() >= seen * (1 - 1e-9) - 1e-12);
  }
  return Number((asLarge / (SHUFFLES + 1)).toFixed(4));
}
