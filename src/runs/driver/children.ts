// Drives a child inside a step of its parent. The child has its own journal, and its spend also counts for the parent.

import { uncounted } from '../../core/journal/agent.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { CheckScripts } from '../../core/journal/check-scripts.ts';
import type { Child } from '../../core/journal/child.ts';
import type { CreatedEvent } from '../../core/journal/events.ts';
import { endingOf, firstRunOf, isHalted, openStep } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { budgetLeft, type ChildSpec, resultAsChild } from '../../core/run/subruns/goals.ts';
import { joinCheckScripts } from '../../core/run/subruns/passed-features.ts';
import { commonWait, isParentWorking, winnerKeptWaiting } from '../../core/run/subruns/waiting.ts';
import type { Driver } from '../../store/store.ts';
import { isHeld } from '../../workspace/git/held-commits.ts';
import type { RunContext, StepContext } from '../context.ts';
import type { Watcher } from '../host.ts';
import type { Journal } from '../journal.ts';
import { createRun, withOwnership } from './ownership.ts';

export interface ChildOptions {
  /** The scripts that the child's own checks run. */
  judges?: CheckScripts;
  /** Called when the child has an id, before its first step. */
  prepare?(child: Journal): void;
}

export function startChild(
  step: StepContext,
  spec: ChildSpec,
  { judges: own, prepare }: ChildOptions = {},
): Promise<RunState> {
  const { host, journal } = step.context;
  const { origin, accounts, checkScripts, assignment, fleet } = journal.state.spec;
  const { goal, base, lineage, title, key } = spec;
  const created = (): Omit<CreatedEvent, 'type' | 'id'> => ({
    goal,
    accounts,
    branch: '',
    parent: lineage,
    fleet,
    origin: {
      ...origin,
      base: base.commit,
      tree: base.tree,
      firstRun: firstRunOf(journal.state),
      firstTree: origin.firstTree ?? origin.tree,
    },
    judges: joinCheckScripts(checkScripts, own),
    order: assignment && confinedLike(assignment),
  });
  return createRun(host, created, async (child, driver) => {
    const { kind, number } = lineage;
    await shareBase(step.context, child);
    journal.emit({ type: 'child-started', child: { id: child.state.id, kind, number, title, key, agent: goal.agent } });
    await journal.flush();
    passNotes(journal.state, child);
    prepare?.(child);
    return driveChild(step, child, driver);
  });
}

/** A child's assignment: it is confined like the run that it works for, and may perform no action. */
export function confinedLike({ level, env, foreign }: Assignment): Assignment {
  return { job: 'edit', level, items: [], permits: [], brief: '', env, foreign };
}

async function shareBase(context: RunContext, child: Journal): Promise<void> {
  const { id, spec } = child.state;
  if (isHeld(context.repository, spec.origin.base)) return;
  try {
    await context.backend.pushCommits(context, id, [spec.origin.base], () =>
      updateWorkingTime(context, child, 'waiting'),
    );
  } finally {
    if (context.active.has(child)) updateWorkingTime(context, child, 'gone');
  }
}

export function resumeChild(step: StepContext, id: string): Promise<RunState> {
  const { host, journal } = step.context;
  return withOwnership(host, id, (child, driver) => {
    child.emit({ type: 'resumed', budget: budgetLeft(journal.state, child.state) });
    passNotes(journal.state, child);
    return driveChild(step, child, driver);
  });
}

function passNotes(state: RunState, child: Journal): void {
  for (const [at, text] of state.steering.notes.entries())
    if (!child.state.steering.notes.includes(text))
      child.emit({ type: 'noted', text, byAgent: state.steering.agentNotes.includes(at) });
}

export async function driveChild({ context, signal }: StepContext, child: Journal, driver: Driver): Promise<RunState> {
  const { journal, host } = context;
  const { id } = child.state;
  const { parent } = child.state.spec;
  const ended = new AbortController();
  const stop = (): void => {
    if (parent?.kind === 'helper') ended.abort('Its parent’s turn ended.');
    else if (winnerKeptWaiting(journal.state)) ended.abort('It was waiting for a rate limit, and another had passed.');
    else ended.abort(isHalted(journal.state) ? 'Its parent was halted, and goes on later.' : 'Its parent was stopped.');
  };
  const watcher: Watcher = {
    signal: ended.signal,
    suspends: true,
    isDisconnected: context.watcher.isDisconnected,
    onActivity:
      context.watcher.onActivity &&
      ((text): void => context.watcher.onActivity?.(`${parent?.kind} ${parent?.number}: ${text}`)),
    onEvent(entry): void {
      if (entry.type === 'spent') journal.emit({ type: 'spent', spend: entry.spend, model: entry.model, child: id });
    },
    onWorking: (working): void => updateWorkingTime(context, child, working ? 'working' : 'waiting'),
  };
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  updateWorkingTime(context, child, 'working');
  try {
    const state = await context.drive(host, child, driver, watcher);
    journal.emit({ type: 'child-ended', child: id, result: resultAsChild(state) });
    return state;
  } finally {
    signal.removeEventListener('abort', stop);
    updateWorkingTime(context, child, 'gone');
  }
}

/** A parent's working time is paused while all of its children wait, for a rate limit or for origin. */
function updateWorkingTime(
  { journal, active, setWorking }: RunContext,
  child: Journal,
  now: 'working' | 'waiting' | 'gone',
): void {
  if (now === 'gone') active.delete(child);
  else active.set(child, now === 'working');
  const running = [...active].map(([{ state }, working]) => ({ state, working }));
  const wait = commonWait(
    journal.state,
    running.map(({ state }) => state),
  );
  if (wait?.until !== journal.state.subruns.childrenWait?.until) journal.emit({ type: 'children-wait', wait });
  setWorking?.(isParentWorking(running));
}

/** After a crash: saves the work of the children that were running, and records their spend and results. */
export async function recoverChildren(context: RunContext): Promise<void> {
  const { journal, host } = context;
  const { children } = journal.state.subruns;
  const step = openStep(journal.state);
  const halt = (id: string): Promise<RunState> =>
    withOwnership(host, id, async (child, driver) => {
      if (endingOf(child.state)) return child.state;
      child.emit({ type: 'stop-requested', reason: 'Its parent was interrupted.', cause: 'shutdown' });
      return context.drive(host, child, driver, {});
    });
  // A child is stored a moment before its parent's journal names it.
  const stored = step ? await host.store.list({ parent: journal.state.id }) : [];
  for (const { result } of stored) if (!children.some(({ id }) => id === result.id)) await halt(result.id);
  for (const { id, usage } of children.filter(({ result }: Child) => !result)) {
    const state = await halt(id);
    const spend = uncounted(state.agents.usage, usage);
    if (spend) journal.emit({ type: 'spent', spend, child: id });
    const result = resultAsChild(state);
    if (!result.unfinished || state.spec.parent?.kind === 'helper')
      journal.emit({ type: 'child-ended', child: id, result });
  }
}
