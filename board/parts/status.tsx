import { CircleDot, GitMerge, GitPullRequest, MessagesSquare, Repeat, ShieldCheck, Target } from 'lucide-react';
import type { ReactNode } from 'react';
import type { QueuedRun } from '../../src/core/landing/entries.ts';
import type { Card, CardSource } from '../../src/core/views/card.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const STATUSES: Record<NonNullable<Card['outcome'] | Card['state']>, readonly [string, Tone]> = {
  met: ['Met', 'good'],
  'already-met': ['Already met', 'good'],
  reported: ['Reported', 'good'],
  failed: ['Failed', 'bad'],
  stalled: ['Stalled', 'bad'],
  'over-budget': ['Over budget', 'bad'],
  'agent-failed': ['Agent failed', 'bad'],
  'check-broken': ['Check broken', 'bad'],
  'needs-human': ['Needs you', 'warn'],
  stopped: ['Stopped', 'plain'],
  queued: ['Queued', 'plain'],
  running: ['Running', 'busy'],
  waiting: ['Waiting', 'warn'],
  'in-conversation': ['In a conversation', 'busy'],
  interrupted: ['Interrupted', 'bad'],
};

const REQUEST_LABELS: Record<NonNullable<Card['asks']>, string> = {
  answer: 'Question',
  takeover: 'Taken over',
  'moved-branch': 'Branch moved',
  attention: 'Needs you',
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
  .filter(([key]) => !['queued', 'running', 'waiting', 'in-conversation', 'interrupted'].includes(key))
  .map(([key, [label]]) => [key, label]);

export function Pill({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`pill ${tone}`}>{children}</span>;
}

/** What has become of finished work says more than its outcome. */
function statusOf(card: StatusFacts): readonly [string, Tone] {
  const { outcome, state, asks, silent, ready, landed, applied, notLanded, pullRequest, queue } = card;
  if (silent) return ['Silent', 'bad'];
  if (queue && outcome === 'met') return ['All landed', 'good'];
  if (queue && outcome === 'stalled') return ['Some set aside', 'warn'];
  if (ready) return notLanded ? ['Set aside', 'warn'] : ['Ready', 'good'];
  if (outcome === 'met' && (landed || applied)) return [landed ? 'Landed' : 'Applied', 'good'];
  if (outcome === 'met' && pullRequest) return [`Pull request #${pullRequest.number}`, 'good'];
  const [label, tone] = STATUSES[outcome ?? state ?? 'running'];
  return [asks ? REQUEST_LABELS[asks] : label, tone];
}

type StatusFacts = Pick<
  Card,
  'outcome' | 'state' | 'asks' | 'silent' | 'ready' | 'landed' | 'applied' | 'notLanded' | 'pullRequest' | 'queue'
>;

export function Status(card: StatusFacts): ReactNode {
  const [label, tone] = statusOf(card);
  return <Pill tone={tone}>{label}</Pill>;
}

/** A person's decision, unless the status shows it already. */
export function Opinion({ card: { opinion, outcome, source, landed, applied } }: { card: Card }): ReactNode {
  if (!opinion || (opinion === 'accepted' && (landed || applied))) return null;
  if (opinion === 'accepted' || source.loop || outcome === 'stopped') return <Pill>{opinion}</Pill>;
  return <Pill>{outcome === 'met' ? 'discarded' : 'dismissed'}</Pill>;
}

const QUEUE_STATUSES: Record<QueuedRun['status'], readonly [string, Tone]> = {
  waiting: ['In the queue', 'plain'],
  checking: ['Being checked', 'busy'],
  'with-agent': ['With its agent', 'busy'],
  landed: ['Landed', 'good'],
  'set-aside': ['Set aside', 'warn'],
};

export function QueueStatus({ status }: Pick<QueuedRun, 'status'>): ReactNode {
  return <Pill tone={QUEUE_STATUSES[status][1]}>{QUEUE_STATUSES[status][0]}</Pill>;
}

export function CardLabel({ card }: { card: Card }): ReactNode {
  if (!card.queue) return <SourceLabel {...card.source} />;
  return (
    <span className="source">
      <GitMerge /> <span>Landing</span>
    </span>
  );
}

const ICONS = {
  goal: Target,
  issue: CircleDot,
  pull: GitPullRequest,
  loop: Repeat,
  check: ShieldCheck,
  conversation: MessagesSquare,
};
const SOURCE_NAMES: Partial<Record<CardSource['kind'], string>> = { check: 'Check', conversation: 'Conversation' };

export function SourceLabel({ kind, loop, number }: CardSource): ReactNode {
  const Icon = ICONS[kind];
  const subject = number && `${kind === 'pull' ? 'PR' : 'Issue'} #${number}`;
  return (
    <span className="source">
      <Icon /> <span>{[loop, subject].filter(Boolean).join(' · ') || (SOURCE_NAMES[kind] ?? 'Goal')}</span>
    </span>
  );
}
