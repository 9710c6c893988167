import { CircleDot, GitPullRequest, Repeat, Target } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Card, CardSource } from '../../src/core/views/card.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const STATUSES: Record<NonNullable<Card['outcome'] | Card['state']>, readonly [string, Tone]> = {
  met: ['Met', 'good'],
  'already-met': ['Already met', 'good'],
  reported: ['Reported', 'good'],
  stalled: ['Stalled', 'bad'],
  'over-budget': ['Over budget', 'bad'],
  'agent-failed': ['Agent failed', 'bad'],
  'check-broken': ['Check broken', 'bad'],
  'needs-human': ['Needs you', 'warn'],
  stopped: ['Stopped', 'plain'],
  queued: ['Queued', 'plain'],
  running: ['Running', 'busy'],
  waiting: ['Waiting', 'warn'],
  interrupted: ['Interrupted', 'bad'],
};

const REQUEST_LABELS: Record<NonNullable<Card['asks']>, string> = {
  answer: 'Question',
  takeover: 'Taken over',
  actions: 'Approve actions',
  plan: 'Review the plan',
  review: 'Sensitive change',
  tests: 'Tests changed',
  concerns: 'Concerns',
  verifier: 'Verifier disagrees',
  secret: 'Secret found',
  judgement: 'Needs judgement',
  ci: 'CI is red',
  features: 'Features left',
};

export const OUTCOMES: readonly (readonly [string, string])[] = Object.entries(STATUSES)
  .filter(([key]) => !['queued', 'running', 'waiting', 'interrupted'].includes(key))
  .map(([key, [label]]) => [key, label]);

export function Pill({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`pill ${tone}`}>{children}</span>;
}

export function Status({
  outcome,
  state,
  asks,
  silent,
}: Pick<Card, 'outcome' | 'state' | 'asks' | 'silent'>): ReactNode {
  const [label, tone] = STATUSES[outcome ?? state ?? 'running'];
  return silent ? <Pill tone="bad">Silent</Pill> : <Pill tone={tone}>{asks ? REQUEST_LABELS[asks] : label}</Pill>;
}

const ICONS = { goal: Target, issue: CircleDot, pull: GitPullRequest, loop: Repeat };

export function SourceLabel({ kind, loop, number }: CardSource): ReactNode {
  const Icon = ICONS[kind];
  const subject = number && `${kind === 'pull' ? 'PR' : 'Issue'} #${number}`;
  return (
    <span className="source">
      <Icon /> <span>{[loop, subject].filter(Boolean).join(' · ') || 'Goal'}</span>
    </span>
  );
}
