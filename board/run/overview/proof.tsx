import { CircleAlert, CircleCheck, CircleDashed, CircleMinus, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Verdict } from '../../../src/core/journal/facts.ts';
import type { Evidence } from '../../../src/core/proof/evidence.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { keyed, Panel } from '../../parts/panel.tsx';

const SIGNS = { passed: CircleCheck, failed: CircleX, waived: CircleAlert, none: CircleMinus, pending: CircleDashed };

export function Sign({ status }: { status: Evidence['status'] }): ReactNode {
  const Icon = SIGNS[status];
  return <Icon className={`sign ${status}`} role="img" aria-label={status} />;
}

export function Reasons({ verdict: { reasons, constraints } }: { verdict: Verdict }): ReactNode {
  const texts = [
    ...reasons,
    ...constraints.map(({ constraint, kept, why }) => `${kept ? 'Kept' : 'Broken'}: ${constraint}. ${why}`),
  ];
  return keyed(texts).map(([key, text]) => <blockquote key={key}>{text}</blockquote>);
}

export function Proof({ run }: { run: RunView }): ReactNode {
  const { proof, proofLabels, checkpoints, approval, commit, outcome } = run;
  if (proof.length === 0) return null;
  const shown = approval?.commit ?? (outcome === 'met' ? commit : undefined);
  const verdict = checkpoints.findLast((each) => (shown ? each.commit === shown : each.verdict))?.verdict;
  return (
    <Panel title="Proof">
      <ul className="evidence">
        {proof.map(({ part, status, detail }) => (
          <li key={part}>
            <Sign status={status} />
            <strong>{proofLabels[part].replace(/^./, (first) => first.toUpperCase())}</strong>
            <div className="muted">
              {detail}
              {part === 'verifier' && verdict && (
                <Reasons
                  verdict={{ ...verdict, reasons: verdict.reasons.filter((reason) => !detail.includes(reason)) }}
                />
              )}
            </div>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
