// The figures of a group of runs, added up one run at a time.

import { addUsage, asSpend, type Usage } from '../../journal/agent.ts';
import { ratio } from '../../shared/units.ts';
import type { RunSummary } from './run-summary.ts';
import { NO_WASTE, sumOfWaste, type Waste } from './waste.ts';

/** A share or a mean of no runs is null, and so is spend that no agent reported. */
export interface Figures extends Usage {
  runs: number;
  /** The runs in which an agent was to change code, except those that wait for approval. */
  goals: number;
  met: number;
  metShare: number | null;
  metFirstTurn: number;
  firstTurnShare: number | null;
  turns: number;
  turnsPerGoal: number | null;
  /** The number of runs with an unknown cost. The costs per result leave out both their spend and their results. */
  unmetered: number;
  unmeteredGoals: number;
  costPerMetUsd: number | null;
  accepted: number;
  rejected: number;
  costPerAcceptedUsd: number | null;
  wasted: { stalls: Waste; rollbacks: Waste };
  cheatsRefused: number;
  flakyRuns: number;
  /** How often a person answered, how long the answers took, and the runs that are waiting now. */
  review: {
    answered: number;
    totalMs: number;
    medianMs: number | null;
    waiting: number;
    longestWaitingMs: number | null;
  };
  overruled: number;
}

/** What the runs with a known cost spent, and how many results they gave. */
interface MeteredTotals {
  costUsd: number;
  results: number;
}

export class FigureTotals {
  readonly #counts = {
    runs: 0,
    goals: 0,
    met: 0,
    metFirstTurn: 0,
    turns: 0,
    unmetered: 0,
    accepted: 0,
    rejected: 0,
    cheatsRefused: 0,
    flakyRuns: 0,
    overruled: 0,
    unmeteredGoals: 0,
  };
  #usage: Usage = { tokens: null, costUsd: null };
  #wasted = { stalls: NO_WASTE, rollbacks: NO_WASTE };
  readonly #met: MeteredTotals = { costUsd: 0, results: 0 };
  readonly #accepted: MeteredTotals = { costUsd: 0, results: 0 };
  readonly #waits: number[] = [];
  readonly #waitingSince: number[] = [];

  add(summary: RunSummary): void {
    const { goal, opinion, usage, turns } = summary;
    const counts = this.#counts;
    const met = goal === 'met';
    const decided = goal === 'met' || goal === 'unmet';
    counts.runs++;
    counts.goals += Number(decided);
    counts.met += Number(met);
    counts.metFirstTurn += Number(met && turns <= 1);
    counts.turns += decided ? turns : 0;
    counts.cheatsRefused += summary.cheats;
    counts.flakyRuns += Number(summary.flaky.length > 0);
    counts.overruled += Number(summary.overruled ?? 0);
    if (opinion) counts[opinion]++;
    this.#usage = addUsage(this.#usage, asSpend(usage));
    const { stalls, rollbacks } = this.#wasted;
    this.#wasted = { stalls: sumOfWaste(stalls, summary.stalls), rollbacks: sumOfWaste(rollbacks, summary.rollbacks) };
    this.#waits.push(...summary.waits);
    if (summary.waitingSince !== undefined) this.#waitingSince.push(summary.waitingSince);
    if (summary.unmetered) counts.unmetered++;
    if (summary.unmetered && goal) counts.unmeteredGoals++;
    if (summary.unmetered || usage.costUsd === null) return;
    this.#met.costUsd += goal ? usage.costUsd : 0;
    this.#met.results += Number(met);
    this.#accepted.costUsd += usage.costUsd;
    this.#accepted.results += Number(opinion === 'accepted');
  }

  figures(now: number): Figures {
    const { goals, met, metFirstTurn, turns } = this.#counts;
    const waits = Float64Array.from(this.#waits).sort();
    const middle = [waits[Math.floor((waits.length - 1) / 2)], waits[Math.floor(waits.length / 2)]];
    const oldest = this.#waitingSince.reduce((first, at) => Math.min(first, at), now);
    return {
      ...this.#counts,
      ...this.#usage,
      wasted: this.#wasted,
      metShare: ratio(met, goals),
      firstTurnShare: ratio(metFirstTurn, goals),
      turnsPerGoal: ratio(turns, goals),
      costPerMetUsd: ratio(this.#met.costUsd, this.#met.results),
      costPerAcceptedUsd: ratio(this.#accepted.costUsd, this.#accepted.results),
      review: {
        answered: waits.length,
        totalMs: waits.reduce((sum, ms) => sum + ms, 0),
        medianMs: waits.length > 0 ? Math.round(((middle[0] ?? 0) + (middle[1] ?? 0)) / 2) : null,
        waiting: this.#waitingSince.length,
        longestWaitingMs: this.#waitingSince.length > 0 ? now - oldest : null,
      },
    };
  }
}
