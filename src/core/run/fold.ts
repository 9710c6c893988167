// Turns a run's journal into its state.

import { NO_USAGE } from '../journal/agent.ts';
import { startCheckpoint } from '../journal/checkpoint.ts';
import type { CreatedEvent, JournalEntry } from '../journal/events.ts';
import type { RunState } from '../journal/state.ts';
import { AGENTS_REDUCER } from './reducers/agents.ts';
import { DELIVERY_REDUCER } from './reducers/delivery.ts';
import { EXPERIMENT_REDUCER } from './reducers/experiment.ts';
import { LANDING_REDUCER } from './reducers/landing.ts';
import { OWNER_REDUCER } from './reducers/owner.ts';
import { beginRebase, dropRebase, REBASE_REDUCER } from './reducers/rebase.ts';
import type { Reducer } from './reducers/reducer.ts';
import { SPEC_REDUCER } from './reducers/spec.ts';
import { nextStatus } from './reducers/status.ts';
import { STEERING_REDUCER } from './reducers/steering.ts';
import { SUBRUNS_REDUCER } from './reducers/subruns.ts';
import { nextTime } from './reducers/time.ts';
import { WORK_REDUCER } from './reducers/work.ts';

export function fold(entries: readonly JournalEntry[]): RunState {
  const [first, ...rest] = entries;
  if (first?.type !== 'created') throw new Error('A journal must begin with the run’s creation.');
  return rest.reduce(apply, initialState(first, first.at));
}

/** The state after one more event. */
export function apply(state: RunState, entry: JournalEntry): RunState {
  if (entry.type === 'rebased') return reduceParts(beginRebase(state, entry.rebase), entry);
  return reduceParts(entry.type === 'rebase-dropped' ? dropRebase(state, entry.reason) : state, entry);
}

function reduceParts(state: RunState, entry: JournalEntry): RunState {
  const reduce = <Part>(reducer: Partial<Reducer<Part, JournalEntry['type']>>, part: Part): Part => {
    const change = reducer[entry.type] as
      | ((part: Part, entry: JournalEntry, state: RunState) => Partial<Part>)
      | undefined;
    return change ? { ...part, ...change(part, entry, state) } : part;
  };
  return {
    id: state.id,
    status: nextStatus(state, entry),
    time: nextTime(state.time, entry),
    spec: reduce(SPEC_REDUCER, state.spec),
    owner: reduce(OWNER_REDUCER, state.owner),
    work: reduce(WORK_REDUCER, state.work),
    agents: reduce(AGENTS_REDUCER, state.agents),
    steering: reduce(STEERING_REDUCER, state.steering),
    subruns: reduce(SUBRUNS_REDUCER, state.subruns),
    delivery: reduce(DELIVERY_REDUCER, state.delivery),
    rebase: reduce(REBASE_REDUCER, state.rebase),
    experiment: reduce(EXPERIMENT_REDUCER, state.experiment),
    landing: reduce(LANDING_REDUCER, state.landing),
  };
}

type ReducedEvent =
  | keyof typeof SPEC_REDUCER
  | keyof typeof OWNER_REDUCER
  | keyof typeof WORK_REDUCER
  | keyof typeof AGENTS_REDUCER
  | keyof typeof STEERING_REDUCER
  | keyof typeof SUBRUNS_REDUCER
  | keyof typeof DELIVERY_REDUCER
  | keyof typeof REBASE_REDUCER
  | keyof typeof EXPERIMENT_REDUCER
  | keyof typeof LANDING_REDUCER;

/** A new type of event does not compile until a reducer takes it, or it is listed here. */
({
  created: 'begins the state',
  tick: 'changes only the time',
  queued: 'changes only the status',
  dequeued: 'changes only the status',
  rebased: 'replaces several parts',
  'rebase-dropped': 'replaces several parts',
  halted: 'changes only the status',
  'step-started': 'changes only the status',
}) satisfies Record<Exclude<JournalEntry['type'], ReducedEvent>, string>;

function initialState(created: CreatedEvent, at: number): RunState {
  const { id, goal, origin, branch, accounts, judges, isolation, order, parent, fleet, landing, outside } = created;
  return {
    id,
    spec: {
      goal,
      firstBudget: goal.budget,
      origin,
      branch,
      accounts,
      checkScripts: judges,
      isolation,
      assignment: order,
      parent,
      fleet,
      landing,
      outside,
    },
    status: { kind: 'running' },
    time: { createdAt: at, updatedAt: at, activeAt: at, workedMs: 0 },
    owner: { crashes: 0 },
    work: {
      confirmed: false,
      leftovers: [],
      submitted: outside?.kind === 'check' ? outside.work : undefined,
      checkpoints: [startCheckpoint({ commit: origin.base, tree: origin.tree })],
      best: 0,
      facts: {},
      flaky: [],
      checkRuns: 0,
      warnings: [],
    },
    agents: { calls: [], usage: NO_USAGE, rungs: {} },
    steering: {
      notes: [],
      agentNotes: [],
      comments: [],
      decisions: [],
      notePending: false,
      notesGiven: 0,
      attemptStart: { checkpoint: 0, call: 0 },
    },
    subruns: { children: [], adopted: 0, retryFrom: 0 },
    delivery: { proposals: [], sent: [] },
    rebase: { count: 0, formerCommits: [] },
    experiment: { trials: [], refusals: [] },
    landing: { entries: (landing?.runs ?? []).map((run) => ({ ...run, sentBack: [] })), lostRounds: 0 },
  };
}
