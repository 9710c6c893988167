// Counts failure modes over many runs.
import { addUsage } from '../../journal/agent.ts';
import type { FailureMode } from './failure-modes.ts';
import type { RunSummary } from './run-summary.ts';

const EXAMPLES = 3;
/** Past this many signatures the rarer half is forgotten, so that memory does not grow with the runs. */
const MAX_SIGNATURES = 5000;

export interface FailureCount extends Pick<FailureMode, 'kind' | 'signature' | 'subject'> {
  runs: number;
  /** The whole cost of the runs that had this failure mode. */
  costUsd: number | null;
  /** How many of the runs have an unknown cost. */
  unmetered: number;
  /** The ids of the latest runs. */
  examples: string[];
  details: string[];
}

/** Counts runs by the signature of each failure mode. Add the runs newest first. */
export class FailureCounter {
  #bySignature = new Map<string, FailureCount>();

  add({ id, usage, unmetered }: RunSummary, failureModes: readonly FailureMode[]): void {
    for (const { detail, ...named } of failureModes) {
      const mode = this.#bySignature.get(named.signature) ?? {
        ...named,
        runs: 0,
        costUsd: null,
        unmetered: 0,
        examples: [],
        details: [],
      };
      this.#bySignature.set(named.signature, mode);
      mode.runs++;
      if (unmetered) mode.unmetered++;
      mode.costUsd = addUsage({ tokens: null, costUsd: mode.costUsd }, { costUsd: usage.costUsd ?? undefined }).costUsd;
      if (mode.examples.length < EXAMPLES) mode.examples.push(id);
      if (detail && mode.details.length < EXAMPLES && !mode.details.includes(detail)) mode.details.push(detail);
    }
    if (this.#bySignature.size > MAX_SIGNATURES)
      this.#bySignature = new Map(this.top(MAX_SIGNATURES / 2).map((mode) => [mode.signature, mode]));
  }

  top(most: number): FailureCount[] {
    return [...this.#bySignature.values()]
      .sort((a, b) => b.runs - a.runs || (b.costUsd ?? 0) - (a.costUsd ?? 0))
      .slice(0, most);
  }
}

/** Whether a run met its goal, wrote its report or may still meet its goal, and nobody has rejected it. */
export function endedWell({ outcome, goal, opinion }: RunSummary): boolean {
  return opinion !== 'rejected' && (goal === 'open' || /^(met|already-met|reported)$/.test(outcome));
}
