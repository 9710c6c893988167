import type { ReactNode } from 'react';
import { formatCost, formatCount, formatDollars } from '../../src/core/shared/units.ts';
import type { Card } from '../../src/core/views/card.ts';

function toneClass(share: number): string {
  if (share >= 1) return 'bad';
  return share >= 0.8 ? 'warn' : '';
}

export function Meter({ share, children }: { share: number; children: ReactNode }): ReactNode {
  return (
    <span className="meter">
      <span>{children}</span>
      <span className={`track ${toneClass(share)}`}>
        <span style={{ width: `${Math.min(100, share * 100)}%` }} />
      </span>
    </span>
  );
}

/** Shows tokens or dollars, whichever is closer to its budget. Spend that no agent reported is never shown as zero. */
export function Spend({ usage, budget }: Pick<Card, 'usage' | 'budget'>): ReactNode {
  const { tokens, costUsd } = usage;
  const tokenShare = tokens === null ? -1 : tokens / budget.tokens;
  const costShare = costUsd === null || budget.costUsd === null ? -1 : costUsd / budget.costUsd;
  if (costShare < 0 && tokenShare < 0) return <span>{costUsd === null ? 'No spend reported' : formatCost(usage)}</span>;
  return (
    <Meter share={Math.max(costShare, tokenShare)}>
      {costShare >= tokenShare
        ? `${formatCost(usage)} of ${formatDollars(budget.costUsd ?? 0)}`
        : `${formatCount(tokens ?? 0)} of ${formatCount(budget.tokens)} tokens`}
    </Meter>
  );
}
