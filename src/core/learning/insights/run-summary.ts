// The summary of a run that has ended: all that insights, lessons and tuning need from its journal.

import { createHash } from 'node:crypto';
import { isEditingRole, type Role, type Usage } from '../../journal/agent.ts';
import type { Outcome } from '../../journal/ending.ts';
import type { JournalEntry } from '../../journal/events.ts';
import { kindOf } from '../../journal/run-kind.ts';
import { bestOf, endingOf, factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { loopRunStatus } from '../../loops/history/run-status.ts';
import { fold } from '../../run/fold.ts';
import { spendByAgent } from '../../run/subruns/spend.ts';
import { oneLine } from '../../shared/text.ts';
import { checkpointWithProof } from '../../views/detail.ts';
import { buildRunResult } from '../../views/result.ts';
import { type FailureMode, failureModesAtStart, findFailureModes } from './failure-modes.ts';
import type { Waste } from './waste.ts';
import { findWaste } from './wasted-turns.ts';

/**
 * Summaries are stored so that no journal is read twice. Raise this when their content changes, and they are rebuilt.
 */
export const SUMMARY_VERSION = 2;

const ANSWER_EVENTS: readonly JournalEntry['type'][] = [
  'approved',
  'accepted',
  'rejected',
  'applied',
  'resumed',
  'pull-ended',
];
const MAX_NAMES = 5;

export interface RunSummary {
  id: string;
  /** When the run began. */
  at: number;
  loop?: string;
  /** A hash that is equal for runs that had the same job. */
  task: string;
  /** The agent that took the first turn, or wrote the report. */
  agent: string;
  model?: string;
  outcome: Outcome;
  /** Absent if no agent was asked to change code. `open` means that the goal may still be met without new work. */
  goal?: 'met' | 'unmet' | 'open';
  opinion?: 'accepted' | 'rejected';
  /** The verifier approved what a person rejected. */
  overruled?: true;
  turns: number;
  usage: Usage;
  /** An agent worked, and the cost of that work is unknown. */
  unmetered?: true;
  stalls: Waste;
  rollbacks: Waste;
  cheats: number;
  flaky: string[];
  /**
   * How long each wait for a person took, in milliseconds. `waitingSince` is the start of a wait that is still going
   * on.
   */
  waits: number[];
  waitingSince?: number;
  /** What went wrong. Like every field here, it is stored under this name. */
  troubles: FailureMode[];
  /** For a goal that was met: the signatures of what failed at the start, and the files that the run changed. */
  mended?: { signatures: string[]; files: string[] };
}

/** `journals` has the run's own journal first, and then those of all its subruns. */
export function summarizeRun(journals: readonly (readonly JournalEntry[])[]): RunSummary {
  const family = journals.map(fold);
  const state = family[0] as RunState;
  const { id } = state;
  const { createdAt: at } = state.time;
  const { assignment } = state.spec;
  const { usage } = state.agents;
  const { outcome, turns } = buildRunResult(state);
  const status = loopRunStatus(state);
  const goal = goalStatus(state);
  const opinion = status === 'accepted' || status === 'rejected' ? status : undefined;
  const checkpoints = family.flatMap((each) => each.work.checkpoints.filter(({ by }) => !by));
  const refusals = checkpoints.map(({ judgement }) => judgement?.refusal?.kind);
  return {
    id,
    at,
    loop: assignment?.loop?.name,
    task: taskId(state),
    ...firstAgent(state, journals),
    outcome: outcome ?? 'stopped',
    goal,
    opinion,
    turns,
    usage,
    ...findWaste(family),
    ...(opinion === 'rejected' && verifierApproved(state) && { overruled: true }),
    ...(isUnmetered(state) && { unmetered: true }),
    cheats: refusals.filter((kind) => kind === 'protected' || kind === 'vanished').length,
    flaky: [...new Set(family.flatMap((state) => state.work.flaky))].slice(0, 20).map((name) => oneLine(name, 200)),
    waits: reviewWaits(journals[0] ?? []),
    waitingSince: status === 'waiting' || status === 'proposed' ? state.time.endedAt : undefined,
    troubles: findFailureModes(family),
    mended: goal === 'met' && opinion !== 'rejected' ? summarizeFix(state) : undefined,
  };
}

function goalStatus(state: RunState): RunSummary['goal'] {
  const ending = endingOf(state);
  if (
    !kindOf(state.spec).editsCode ||
    state.agents.calls.length + state.subruns.children.length === 0 ||
    ending?.outcome === 'reported'
  )
    return undefined;
  if (ending?.outcome === 'met') return 'met';
  return ending?.approval || ending?.cause === 'shutdown' ? 'open' : 'unmet';
}

/** All attempts at an item have the same task id, whatever commit they began at. */
function taskId(state: RunState): string {
  const { assignment } = state.spec;
  const items = assignment?.items.map((item) => item.id) ?? [];
  const job = items.length > 0 ? [assignment?.loop?.name, items] : [state.spec.origin.tree, state.spec.goal.text];
  return createHash('sha256').update(JSON.stringify(job)).digest('hex').slice(0, 16);
}

function firstAgent(
  state: RunState,
  journals: readonly (readonly JournalEntry[])[],
): Pick<RunSummary, 'agent' | 'model'> {
  const works = (role: Role): boolean => isEditingRole(role) || role === 'report' || role === 'tune';
  const starts = (entry: JournalEntry): boolean => entry.type === 'call-started' && works(entry.role);
  const entries = journals.find((journal) => journal.some(starts)) ?? [];
  const [first, ...later] = entries.slice(Math.max(0, entries.findIndex(starts)));
  const spec = first?.type === 'call-started' ? first.agent : state.spec.goal.agent;
  const callEnd = later.findIndex(({ type }) => type === 'call-ended');
  const during = later.slice(0, Math.max(0, callEnd));
  const [reported] = during.flatMap((entry) =>
    entry.type === 'spent' && !entry.child && entry.model ? [entry.model] : [],
  );
  const [, cli, named] = /^(?!cmd:|acp:)([^:]*):?(.*)$/s.exec(spec) ?? [];
  return { agent: cli ?? oneLine(spec, 200), model: oneLine(reported ?? named ?? '', 100) || undefined };
}

/** Whether the run's cost is unknown. A verifier that reports nothing at all may be a script, so it is ignored. */
function isUnmetered(state: RunState): boolean {
  const shares = spendByAgent(state);
  if (shares.length > 0 && state.agents.usage.costUsd === null) return true;
  return shares.some(({ role, usage }) => usage.costUsd === null && (usage.tokens !== null || role === 'build'));
}

function verifierApproved(state: RunState): boolean {
  const checkpoint = checkpointWithProof(state);
  return checkpoint !== undefined && factsOf(state, checkpoint).verdict?.verdict === 'approve';
}

function reviewWaits(entries: readonly JournalEntry[]): number[] {
  const waits: number[] = [];
  let since: number | undefined;
  let judged = false;
  for (const entry of entries) {
    if (entry.type === 'ended') {
      const { outcome } = entry.ending;
      // A result that a person has just approved is not waiting for review again.
      since = outcome === 'needs-human' || (!judged && /^(met|reported)$/.test(outcome)) ? entry.at : undefined;
    } else if (entry.type === 'handed-over') since = undefined;
    else if (since !== undefined && ANSWER_EVENTS.includes(entry.type)) {
      waits.push(Math.max(0, entry.at - since));
      since = undefined;
      judged = entry.type === 'approved';
    }
  }
  return waits;
}

function summarizeFix(state: RunState): RunSummary['mended'] {
  const signatures = failureModesAtStart(state).map(({ signature }) => signature);
  const files = bestOf(state).changes.map(({ path }) => path);
  return { signatures: signatures.slice(0, MAX_NAMES), files: files.slice(0, MAX_NAMES) };
}
