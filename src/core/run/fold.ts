import type { Action } from '../journal/action.ts';
import { edits, NO_USAGE, plus } from '../journal/agent.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { Created, Entry, RunEvent } from '../journal/events.ts';
import { NO_FINDINGS } from '../journal/experiment.ts';
import { type Call, type Facts, factsOf, headOf, type RunState } from '../journal/state.ts';
import { isInside } from '../shared/paths.ts';
import { EXPERIMENT_CHANGES } from './kinds/experiment/flow.ts';
import { reopen, reopenApproved } from './resume.ts';
import { adoptedFrom, reopenedChild, spentByChild, TEAM_CHANGES } from './subruns/fold.ts';

export function fold(entries: readonly Entry[]): RunState {
  const [first, ...rest] = entries;
  if (first?.type !== 'created') throw new Error('A journal must begin with the run’s creation.');
  return rest.reduce(apply, begin(first, first.at));
}

export function apply(state: RunState, entry: Entry): RunState {
  const change = (CHANGES[entry.type] as Change<RunEvent['type']> | undefined)?.(state, entry);
  const activeAt = entry.type === 'tick' ? state.activeAt : entry.at;
  return { ...state, ...change, activeAt, updatedAt: entry.at, workedMs: Math.max(state.workedMs, entry.workedMs) };
}

function begin(created: Created, at: number): RunState {
  const { id, goal, origin, branch, accounts, judges, isolation, order, parent, fleet } = created;
  const base: Checkpoint = {
    commit: origin.base,
    tree: origin.tree,
    turn: 0,
    cause: 'start',
    changes: [],
    touched: [],
    dropped: { outOfScope: [], leftovers: [] },
    protectedEdits: [],
  };
  return {
    id,
    goal,
    origin,
    branch,
    accounts,
    judges,
    createdAt: at,
    updatedAt: at,
    workedMs: 0,
    usage: NO_USAGE,
    warnings: [],
    leftovers: [],
    confirmed: false,
    calls: [],
    dirty: false,
    checkpoints: [base],
    best: 0,
    facts: {},
    flaky: [],
    checkRuns: 0,
    notes: [],
    noteOwed: false,
    fresh: { checkpoint: 0, call: 0 },
    isolation,
    fleet,
    activeAt: at,
    agentNotes: [],
    findings: NO_FINDINGS,
    order,
    parent,
    proposals: [],
    crashes: 0,
    rungs: {},
    children: [],
    adopted: 0,
    retryFrom: 0,
    notesGiven: 0,
  };
}

type Change<Type> = (state: RunState, entry: Extract<Entry, { type: Type }>) => Partial<RunState>;

/** What each kind of event changes. */
const CHANGES: { [Type in RunEvent['type']]: Change<Type> } = {
  ...TEAM_CHANGES,
  ...EXPERIMENT_CHANGES,
  created: () => ({}),
  tick: () => ({}),
  queued: () => ({ queued: true }),
  seated: ({ queued, crashes, stopReason }, { worker, accounts }) => ({
    worker,
    accounts,
    queued: undefined,
    childrenWait: undefined,
    crashes: crashes + Number(!queued && stopReason === undefined),
  }),
  moved: ({ origin }, { checkout, gitDir }) => {
    const follow = (file: string): string =>
      isInside(file, origin.checkout) ? checkout + file.slice(origin.checkout.length) : file;
    return { origin: { ...origin, checkout, gitDir, holdoutPaths: origin.holdoutPaths?.map(follow) } };
  },
  halted: () => ({ halted: true }),
  accepted: () => ({ opinion: 'accepted', objection: undefined }),
  rejected: (_, { reason }) => ({ opinion: 'rejected', objection: reason }),
  applied: ({ opinion }) => ({ opinion: opinion ?? 'accepted' }),
  'step-started': (_, { step }) => ({ step }),
  'step-ended': (state) => {
    const cutOff = state.calls.length > 0 && !state.calls.at(-1)?.end;
    const drivesChildren = state.step?.kind === 'candidates' || state.step?.kind === 'feature';
    return {
      step: undefined,
      childrenWait: undefined,
      halted: undefined,
      ...(state.halted && drivesChildren && { children: state.children.map(reopenedChild) }),
      ...(cutOff && withCall(state, { end: { kind: 'aborted' }, toMs: state.workedMs })),
    };
  },
  warned: (state, { text }) => ({ warnings: union(state.warnings, [text]) }),
  prepared: (_, { lease }) => ({ lease }),
  'lease-lost': () => ({ lease: undefined, dirty: false }),
  'setup-failed': (_, { reason }) => ({ setupFailure: reason }),
  checked: (state, { purpose, tree, results, leftovers }) => ({
    ...withFacts(
      state,
      tree,
      purpose === 'turn' ? { worktree: results, clean: undefined, stale: false } : { clean: results, stale: false },
    ),
    baseline: state.baseline ?? results,
    leftovers: union(state.leftovers, leftovers),
    flaky: union(
      state.flaky,
      results.flatMap(({ flaky }) => flaky),
    ),
    checkRuns: results.reduce((sum, { runs }) => sum + runs, state.checkRuns),
  }),
  confirmed: (state, { knownRed }) => ({
    confirmed: true,
    goal: { ...state.goal, knownRed: union(state.goal.knownRed, knownRed) },
    ...(knownRed.length > 0 && withHead(state, { judgement: undefined })),
  }),
  'call-started': (state, { turn, role, agent, workedMs }) => ({
    calls: [...state.calls, { turn, role, agent, usage: NO_USAGE, fromMs: workedMs }],
    dirty: edits(role),
    ...(edits(role) && { notesGiven: state.notes.length }),
    ...(role !== 'verify' && { proposals: [], agenda: undefined }),
  }),
  spent: (state, { spend, child }) => ({
    usage: plus(state.usage, spend),
    ...(child
      ? spentByChild(state, child, spend)
      : withCall(state, { usage: plus(state.calls.at(-1)?.usage ?? NO_USAGE, spend) })),
  }),
  'call-ended': (state, { end, summary, blocked, workedMs }) => ({
    ...withCall(state, { end, summary, blocked, toMs: workedMs }),
    ...(end.kind !== 'rate-limit' && { limit: undefined }),
    ...((end.kind === 'done' || end.kind === 'cut') && state.dirty && { noteOwed: false }),
  }),
  limited: ({ limit }, { until, message, at }) => ({
    limit: { until, message, seenAt: at, since: limit?.since ?? at, times: (limit?.times ?? 0) + 1 },
  }),
  waited: ({ limit }) => ({ limit: limit && { ...limit, until: undefined } }),
  checkpointed: (state, { checkpoint, notesGiven }) => ({
    checkpoints: [...state.checkpoints, checkpoint],
    dirty: false,
    handedOver: undefined,
    ...(checkpoint.cause === 'turn' && !checkpoint.by && withCall(state, { checkpoint: state.checkpoints.length })),
    ...(checkpoint.by && checkpoint.by !== 'person' && adoptedFrom(state, checkpoint.by, notesGiven)),
  }),
  'features-checked': (state, { tree, results }) => withFacts(state, tree, { featuresClean: results }),
  'features-taken': (state, { tree, results, judges }) => ({
    ...withFacts(state, tree, { featuresSeen: results }),
    featureJudges: judges,
  }),
  inherited: (state, { results, leftovers }) => ({ inherited: results, leftovers: union(state.leftovers, leftovers) }),
  'facts-taken': (state, { tree, facts }) => withFacts(state, tree, facts),
  noted: ({ notes, agentNotes }, { text, byAgent }) => ({
    notes: [...notes, text],
    agentNotes: byAgent ? [...agentNotes, notes.length] : agentNotes,
  }),
  'handed-over': ({ id }, { worktree }) => ({
    dirty: true,
    handedOver: true,
    ending: {
      outcome: 'needs-human',
      reason: `A person has taken it over, in ${worktree}. To hand it back: pawl resume ${id}`,
    },
  }),
  'holdouts-ran': (state, { tree, failed }) => withFacts(state, tree, { failedHoldouts: failed }),
  'new-tests-tried': (state, { tree, failOnBase }) => withFacts(state, tree, { failOnBase }),
  scanned: (state, { tree, secrets }) => withFacts(state, tree, { secrets }),
  verified: (state, { tree, verdict }) =>
    withFacts(state, tree, verdict ? { verdict } : { silences: (factsOf(state, { tree }).silences ?? 0) + 1 }),
  judged: (state, { judgement }) => ({
    ...withHead(state, { judgement }),
    ...((judgement.rank === 'better' || judgement.rank === 'level') && { best: state.checkpoints.length - 1 }),
    ...(judgement.refusal &&
      state.best === state.checkpoints.length - 1 && { best: Math.max(0, state.checkpoints.findLastIndex(isRanked)) }),
  }),
  reported: (_, { report }) => ({ report, noteOwed: false }),
  proposed: (_, { proposals }) => ({ proposals }),
  'agenda-set': (_, { commit, actions }) => ({ agenda: { commit, actions, approved: false } }),
  'action-started': (state, { key }) => withAction(state, key, { status: 'started' }),
  'action-ended': (state, { key, effect }) => withAction(state, key, { note: undefined, ...effect }),
  'ci-seen': (_, { state }) => ({ ci: state }),
  told: (_, { endedAt }) => ({ toldOf: endedAt }),
  'pull-ended': ({ opinion, objection }, { outcome }) => ({
    pull: outcome,
    opinion: ({ merged: 'accepted', closed: 'rejected', forgotten: opinion } as const)[outcome],
    objection: objection ?? (outcome === 'closed' ? 'Its pull request was closed.' : undefined),
  }),
  capped: (_, { reason }) => ({ capped: reason }),
  'stop-requested': (_, { reason, cause }) => ({ stopReason: reason, stopCause: cause, queued: undefined }),
  resumed: (state, { budget, note, env }) => {
    const goal = env ? { ...state.goal, env: union(state.goal.env ?? [], env) } : state.goal;
    return reopen({ ...state, goal }, budget, note);
  },
  approved: (state, { commit }) => reopenApproved(state, commit),
  ended: (_, { ending, branch, at }) => ({
    ending,
    branch,
    endedAt: at,
    step: undefined,
    lease: undefined,
    stopReason: undefined,
  }),
};

function isRanked({ judgement }: Checkpoint): boolean {
  return judgement?.rank === 'better' || judgement?.rank === 'level';
}

function union(known: string[], more: string[]): string[] {
  return more.length === 0 ? known : [...new Set([...known, ...more])];
}

function withCall({ calls }: RunState, change: Partial<Call>): Partial<RunState> {
  return { calls: calls.with(-1, { ...(calls.at(-1) as Call), ...change }) };
}

function withAction({ agenda }: RunState, key: string, change: Partial<Action>): Partial<RunState> {
  const actions = agenda?.actions.map((action) => (action.key === key ? { ...action, ...change } : action)) ?? [];
  return { agenda: agenda && { ...agenda, actions } };
}

function withHead(state: RunState, change: Partial<Checkpoint>): Partial<RunState> {
  return { checkpoints: state.checkpoints.with(-1, { ...headOf(state), ...change }) };
}

function withFacts(state: RunState, tree: string, change: Facts): Partial<RunState> {
  return { facts: { ...state.facts, [tree]: { ...state.facts[tree], ...change } } };
}
