import type { LoopRunStatus } from './run-status.ts';

export interface LoopRecord {
  runs: number;
  accepted: number;
  rejected: number;
  failed: number;
  waiting: number;
  /** The cost of all runs, including failed ones. Null if no run reported a cost. */
  costUsd: number | null;
  costPerAcceptedUsd: number | null;
}

export function buildLoopRecord(
  tallies: readonly { status: LoopRunStatus; runs: number; costUsd: number | null }[],
): LoopRecord {
  const runs = (status?: LoopRunStatus): number =>
    tallies.filter((tally) => !status || tally.status === status).reduce((sum, tally) => sum + tally.runs, 0);
  const costs = tallies.flatMap(({ costUsd }) => costUsd ?? []);
  const costUsd = costs.length > 0 ? Number(costs.reduce((sum, cost) => sum + cost).toFixed(9)) : null;
  const accepted = runs('accepted');
  return {
    runs: runs(),
    accepted,
    rejected: runs('rejected'),
    failed: runs('failed'),
    waiting: runs('waiting') + runs('proposed'),
    costUsd,
    costPerAcceptedUsd: costUsd !== null && accepted > 0 ? costUsd / accepted : null,
  };
}
