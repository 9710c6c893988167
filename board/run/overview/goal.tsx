import type { ReactNode } from 'react';
import { formatMetric } from '../../../src/core/metrics/rule.ts';
import { count, formatCount, formatDollars, formatDuration } from '../../../src/core/shared/units.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { Facts, keyed, Panel } from '../../parts/panel.tsx';

function codeElements(texts: readonly (string | null | undefined)[] = []): ReactNode[] {
  return keyed(texts).flatMap(([key, text]) => (text ? <code key={key}>{text}</code> : []));
}

function paragraphs(texts: readonly string[]): ReactNode[] {
  return keyed(texts).map(([key, text]) => <p key={key}>{text}</p>);
}

export function GoalPanel({
  run: { contract, level, branch, base, report, agent, checked },
}: {
  run: RunView;
}): ReactNode {
  const { text, checks, holdouts, metrics, budget, ladders = {} } = contract;
  const limits = [
    !checked && count(budget.turns, 'turn'),
    formatDuration(budget.timeMs),
    `${formatCount(budget.tokens)} tokens`,
    budget.costUsd !== null && formatDollars(budget.costUsd),
  ];
  const editsCode = branch !== '' || !report;
  return (
    <Panel title="Contract">
      <p className="goal">{text}</p>
      <Facts
        rows={{
          Checks: codeElements(checks.map(({ name, run, held, browser }) => (held || browser ? name : run))),
          Holdouts: holdouts > 0 && `${holdouts}, hidden from the agents`,
          Metrics: codeElements(metrics.map(formatMetric)),
          Criteria: paragraphs(contract.criteria.map((criterion) => `${criterion.id}: ${criterion.text}`)),
          Constraints: paragraphs(contract.constraints),
          Agent: !checked && codeElements(contract.candidates ?? ladders.build ?? [agent]),
          Repairer: contract.repair !== contract.agent && codeElements(ladders.repair ?? [contract.repair]),
          Verifier: editsCode && (contract.verifier ? codeElements(ladders.verify ?? [contract.verifier]) : 'none'),
          Planner: codeElements([contract.planner]),
          Judge: codeElements([contract.judge]),
          Budget: limits.filter(Boolean).join(', '),
          'May change': codeElements(contract.allow),
          'May not': codeElements(contract.deny),
          Protected: codeElements(contract.protect),
          Unprotected: codeElements(contract.unprotect),
          'Known red': codeElements(contract.knownRed),
          Sandbox: contract.sandbox ? `on${contract.sandbox.network ? '' : ', with no network for checks'}` : 'off',
          Level: level,
          Branch: codeElements([branch]),
          From: codeElements([base.slice(0, 8)]),
        }}
      />
    </Panel>
  );
}
