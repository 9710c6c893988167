import type { ReactNode } from 'react';
import { formatCost, formatCount, formatDollars } from '../../src/core/shared/units.ts';
import type { Card } from '../../src/core/views/card.ts';

export function Meter({ share, children }: { share: number; children: ReactNode }): ReactNode {
  return (
    <span className="meter">
      <span>{children}</span>
      <span className={`track ${share >= 1 ? 'bad' : share >= 0.8 ? 'warn' : ''}`}>
        <span style={{ width: `${Math.min(100, share * 100)}%` }} />
      </span>
    </span>
  );
}

/** Against whichever budget is nearer its end. Spend that nobody reported is never shown as none. */
export function Spend({ usage, budget }: Pick<Card, 'usage' | 'budget'>): ReactNode {
  const { tokens, costUsd } = usage;
  const ofTokens = tokens === null ? -1 : tokens / budget.tokens;
  const ofCost = costUsd === null || budget.costUsd === null ? -1 : costUsd / budget.costUsd;
  if (ofCost < 0 && ofTokens < 0) return <span>{costUsd === null ? 'No spend reported' : formatCost(usage)}</span>;
  return (
    <Meter share={Math.max(ofCost, ofTokens)}>
      {ofCost >= ofTokens
        ? `${formatCost(usage)} of ${formatDollars(budget.costUsd ?? 0)}`
        : `${formatCount(tokens ?? 0)} of ${formatCount(budget.tokens)} tokens`}
    </Meter>
  );
}
