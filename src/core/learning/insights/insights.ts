// The figures for the runs of a time range: in total, and by period, loop, agent and model.
import type { Outcome } from '../../journal/ending.ts';
import { endedWell, type FailureCount, FailureCounter } from './failure-counts.ts';
import { type Figures, FigureTotals } from './figures.ts';
import { type Period, periodOf } from './periods.ts';
import type { RunSummary } from './run-summary.ts';

const MODES_SHOWN = 10;
const OVERRULED_SHOWN = 10;
/**
 * Every `cmd:` command is a separate agent, so groups need a limit. Further groups are counted together as "others".
 */
const MAX_GROUPS = 400;

export const DIMENSIONS = ['period', 'loop', 'agent', 'model'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/** The name is null for runs of no loop, and for a model that nobody named. */
export type Group = Figures & { name: string | null };

export interface Insights extends Figures {
  since: string | null;
  until: string;
  /** Set if the runs were filtered by loop. `repository` works the same way. */
  loop?: string;
  repository?: string;
  period: Period;
  outcomes: Partial<Record<Outcome, number>>;
  /** What went wrong in the runs that ended unmet or were rejected. */
  failureModes: FailureCount[];
  /** What went wrong along the way, in the runs that ended well. */
  setbacks: FailureCount[];
  flakyTests: { test: string; runs: number; examples: string[] }[];
  /** The latest results that the verifier approved and a person rejected. */
  overruledRuns: { id: string; reason?: string }[];
  /** Periods are sorted oldest first. Other groups are sorted by their number of runs, highest first. */
  by: Record<Dimension, Group[]>;
}

export interface InsightsRange extends Pick<Insights, 'loop' | 'repository'> {
  since?: number;
  until: number;
  period: Period;
}

/** Builds the insights one run at a time. Add the runs newest first. */
export class InsightsBuilder {
  readonly #span: InsightsRange;
  readonly #all = new FigureTotals();
  readonly #groups = new Map(DIMENSIONS.map((dimension) => [dimension, new Map<string | null, FigureTotals>()]));
  readonly #outcomes: Insights['outcomes'] = {};
  readonly #overruled: Insights['overruledRuns'] = [];
  readonly #modes = { failures: new FailureCounter(), setbacks: new FailureCounter(), flakes: new FailureCounter() };

  constructor(span: InsightsRange) {
    this.#span = span;
  }

  add(summary: RunSummary): void {
    const { id, outcome, troubles, flaky } = summary;
    this.#all.add(summary);
    for (const [dimension, groups] of this.#groups) {
      const own = (dimension === 'period' ? periodOf(summary.at, this.#span.period) : summary[dimension]) ?? null;
      const name = dimension === 'period' || groups.has(own) || groups.size < MAX_GROUPS ? own : 'others';
      const sums = groups.get(name) ?? new FigureTotals();
      groups.set(name, sums);
      sums.add(summary);
    }
    this.#outcomes[outcome] = (this.#outcomes[outcome] ?? 0) + 1;
    this.#modes[endedWell(summary) ? 'setbacks' : 'failures'].add(summary, troubles);
    this.#modes.flakes.add(
      summary,
      flaky.map((signature) => ({ kind: 'test', signature })),
    );
    if (summary.overruled && this.#overruled.length < OVERRULED_SHOWN)
      this.#overruled.push({ id, reason: troubles.find(({ kind }) => kind === 'person')?.detail });
  }

  insights(now: number): Insights {
    const { since, until, period, loop, repository } = this.#span;
    const { failures, setbacks, flakes } = this.#modes;
    const by = [...this.#groups].map(([dimension, groups]) => {
      const list = [...groups].map(([name, sums]): Group => ({ name, ...sums.figures(now) }));
      return [dimension, dimension === 'period' ? list.reverse() : list.sort((a, b) => b.runs - a.runs)];
    });
    return {
      since: since === undefined ? null : new Date(since).toISOString(),
      until: new Date(until).toISOString(),
      loop,
      repository,
      period,
      ...this.#all.figures(now),
      outcomes: this.#outcomes,
      failureModes: failures.top(MODES_SHOWN),
      setbacks: setbacks.top(MODES_SHOWN),
      flakyTests: flakes.top(MODES_SHOWN).map(({ signature, runs, examples }) => ({ test: signature, runs, examples })),
      overruledRuns: this.#overruled,
      by: Object.fromEntries(by),
    };
  }
}
