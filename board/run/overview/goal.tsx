import type { ReactNode } from 'react';
import { formatCount, formatDollars, formatDuration } from '../../../src/core/shared/units.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { Facts, keyed, Panel } from '../../parts/panel.tsx';
import { count } from '../../parts/phrases.ts';

function codes(texts: readonly (string | null | undefined)[] = []): ReactNode[] {
  return keyed(texts).flatMap(([key, text]) => (text ? <code key={key}>{text}</code> : []));
}

function lines(texts: readonly string[]): ReactNode[] {
  return keyed(texts).map(([key, text]) => <p key={key}>{text}</p>);
}

export function Contract({ run: { contract, level, branch, base, report } }: { run: RunView }): ReactNode {
  const { text, checks, holdouts, metrics, budget, ladders = {} } = contract;
  const limits = [
    count(budget.turns, 'turn'),
    formatDuration(budget.timeMs),
    `${formatCount(budget.tokens)} tokens`,
    budget.costUsd !== null && formatDollars(budget.costUsd),
  ];
  const builds = branch !== '' || !report;
  return (
    <Panel title="Contract">
      <p className="goal">{text}</p>
      <Facts
        rows={{
          Checks: codes(checks.map(({ name, run, held, browser }) => (held || browser ? name : run))),
          Holdouts: holdouts > 0 && `${holdouts}, hidden from the agents`,
          Metrics: codes(metrics.map(({ name, comparison, target }) => `${name} ${comparison} ${target}`)),
          Criteria: lines(contract.criteria.map((criterion) => `${criterion.id}: ${criterion.text}`)),
          Constraints: lines(contract.constraints),
          Agent: codes(contract.candidates ?? ladders.build ?? [contract.agent]),
          Repairer: contract.repair !== contract.agent && codes(ladders.repair ?? [contract.repair]),
          Verifier: builds && (contract.verifier ? codes(ladders.verify ?? [contract.verifier]) : 'none'),
          Planner: codes([contract.planner]),
          Judge: codes([contract.judge]),
          Budget: limits.filter(Boolean).join(', '),
          'May change': codes(contract.allow),
          'May not': codes(contract.deny),
          Protected: codes(contract.protect),
          Unprotected: codes(contract.unprotect),
          'Known red': codes(contract.knownRed),
          Sandbox: contract.sandbox ? `on${contract.sandbox.network ? '' : ', with no network for checks'}` : 'off',
          Level: level,
          Branch: codes([branch]),
          From: codes([base.slice(0, 8)]),
        }}
      />
    </Panel>
  );
}
