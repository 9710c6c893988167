// What a person can do to a run that exists.

import type { BudgetInput, GoalInput } from '../../config/goal/input.ts';
import { globFromRoot } from '../../config/goal/layers.ts';
import { resolveBudget } from '../../config/goal/resolve.ts';
import { type Locate, validateGoal } from '../../config/parse/validate.ts';
import { readUserSettings } from '../../config/user-settings.ts';
import { findFollowedPull } from '../../core/forge/follow-pr.ts';
import type { Budget } from '../../core/goal/goal.ts';
import type { Rebase } from '../../core/journal/rebase.ts';
import { endingOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { CommandContext, RunCommand } from '../../core/run/commands.ts';
import { decideCommand, requireDeliverable, requireSeen } from '../../core/run/commands.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Driver } from '../../store/store.ts';
import type { StartRun } from '../backends/backend.ts';
import { backendOf } from '../backends/index.ts';
import { type ClaimLease, withClaims } from '../driver/claims.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { withOwnership } from '../driver/ownership.ts';
import type { Host, Watcher } from '../host.ts';
import { Journal } from '../journal.ts';
import { waitForRuns } from '../queries/wait.ts';
import { checkedNote, requireOutsideConversation, requirePerson } from './steer.ts';
import { requireTakeoverClosed, stopRun } from './stop.ts';

export interface ResumeOptions extends Pick<CommandContext, 'seen' | 'comments'> {
  /** New totals, not additions. */
  budget?: BudgetInput;
  note?: string;
  /** More variables to pass on. */
  env?: GoalInput['env'];
  /** More protected paths that the run may change. */
  unprotect?: GoalInput['unprotect'];
  locate?: Locate;
  /** The run's claims, where the caller has taken them. */
  claimLease?: ClaimLease;
}

export function checkResumeOptions({ budget, note, env, unprotect, locate }: ResumeOptions): {
  budget: Partial<Budget>;
  note?: string;
  env?: string[];
  unprotect?: string[];
} {
  const keys = validateGoal({ budget, env, unprotect }, locate);
  return { budget: resolveBudget(keys), note: checkedNote(note), env: keys.env, unprotect: keys.unprotect };
}

export async function resumeRun(host: Host, id: string, given: ResumeOptions, watcher: Watcher): Promise<RunState> {
  const command = { kind: 'resume', ...checkResumeOptions(given), byLoop: given.claimLease !== undefined } as const;
  return continueRun(host, id, command, watcher, given);
}

/** `seen` is the `updatedAt` of the run as the person was shown it. */
export function approveRun(host: Host, id: string, watcher: Watcher, seen?: string): Promise<RunState> {
  return continueRun(host, id, { kind: 'approve' }, watcher, { seen });
}

export type ReviseOptions = Pick<ResumeOptions, 'budget' | 'env' | 'unprotect' | 'locate' | 'seen' | 'comments'>;

export function reviseRun(
  host: Host,
  id: string,
  written: string,
  given: ReviseOptions,
  watcher: Watcher,
): Promise<RunState> {
  const { note: text, ...options } = checkResumeOptions({ ...given, note: written });
  if (!text) throw new InputError('Say what more is to be done.');
  return continueRun(host, id, { kind: 'revise', text, ...options }, watcher, given);
}

/** The pull request goes into `onto`, or else the checked-out branch if `origin` has that, or else the default branch. */
export async function openPullRequest(
  host: Host,
  id: string,
  wish: { onto?: string; upstream?: boolean },
  watcher: Watcher,
): Promise<RunState> {
  const { state } = await Journal.open(host.store, id);
  if (findFollowedPull(state)) return state;
  requireDeliverable(state);
  const { choosePullDestination } = await import('./pull-destination.ts');
  return continueRun(host, id, { kind: 'open-pr', ...(await choosePullDestination(host, state, wish)) }, watcher);
}

/** For a landing. If another process is driving the run's rebase, this waits for it. */
export async function rebaseRun(
  host: Host,
  id: string,
  wanted: { rebase?: Rebase; work: string },
  watcher: Watcher,
): Promise<RunState> {
  if (!wanted.rebase) await waitForRuns(host, [id], watcher.signal);
  const stop = (): Promise<RunState> => stopRun(host, id, 'Its landing was stopped.');
  return continueRun(host, id, { kind: 'rebase', ...wanted }, { ...watcher, stop });
}

type ContinuingCommand = Extract<RunCommand, { kind: 'resume' | 'approve' | 'revise' | 'open-pr' | 'rebase' }>;

const PERSON_ONLY: Record<ContinuingCommand['kind'], string> = {
  resume: 'resume a run',
  approve: 'approve',
  revise: 'revise a run',
  'open-pr': 'open a pull request',
  rebase: 'land a run',
};

/** Records a command after which the run may have more to do, and has the run's backend do that. */
async function continueRun(
  host: Host,
  id: string,
  command: ContinuingCommand,
  watcher: Watcher,
  { claimLease: held, seen, comments }: Pick<ResumeOptions, 'claimLease' | 'seen' | 'comments'> = {},
): Promise<RunState> {
  const backend = await backendOf((await host.store.find(id))?.result ?? {});
  // These two deliver work that is proven, and need no agent unless something comes up.
  const signal = command.kind === 'approve' || command.kind === 'open-pr' ? 'approve' : 'resume';
  const record = async (journal: Journal, driver: Driver, start: StartRun): Promise<Journal> => {
    if (!held) await requirePerson(host, PERSON_ONLY[command.kind]);
    requireOutsideConversation(host, journal.state, PERSON_ONLY[command.kind]);
    if (command.kind === 'resume') requireTakeoverClosed(host, journal.state);
    const { events, continues } = decideCommand(journal.state, withGlobsFromRoot(command, journal.state), {
      seen,
      comments,
      by: host.actor,
    });
    if (!continues) {
      await journal.append(events);
      return journal;
    }
    await backend.requireReady(host, journal.state, signal, watcher);
    // The driver reads them too, but by then the run's ending would be gone.
    await readUserSettings(host.env);
    if (signal === 'resume') await forgetRateLimits(host, journal.state);
    const go = async (claimLease?: ClaimLease): Promise<Journal> => {
      // A stop needs no ownership, and may have come meanwhile.
      await journal.refresh();
      requireSeen(journal.state, seen);
      for (const event of events) journal.emit(event);
      await start(journal, driver, claimLease);
      return journal;
    };
    return held ? go(held) : withClaims(host.store, journal.state, go);
  };
  return backend.submit({
    host,
    watcher,
    signal,
    driveHere: (journal, driver, claimLease) => driveToEnd(host, journal, driver, watcher, claimLease),
    own: (start) => withOwnership(host, id, (journal, driver) => record(journal, driver, start), watcher),
  });
}

/** A glob means what it would have meant in the folder in which the run was started. */
function withGlobsFromRoot(command: RunCommand, { spec }: RunState): RunCommand {
  if (!('unprotect' in command) || !command.unprotect) return command;
  return { ...command, unprotect: command.unprotect.flatMap((glob) => globFromRoot(glob, 'unprotect', spec.origin)) };
}

/** A person who resumes a run that a rate limit ended may have bought more, or changed the login. */
async function forgetRateLimits({ store }: Host, state: RunState): Promise<void> {
  const ending = endingOf(state);
  if (!ending || ending.outcome === 'stopped' || !state.agents.rateLimit) return;
  for (const account of Object.values(state.spec.accounts)) await store.setLimit(account.id, undefined);
}

export function rejectRun(host: Host, id: string, written?: string, seen?: string): Promise<RunState> {
  const reason = checkedNote(written);
  return withOwnership(host, id, async (journal) => {
    await requirePerson(host, 'reject');
    requireOutsideConversation(host, journal.state, 'reject');
    await journal.append(decideCommand(journal.state, { kind: 'reject', reason }, { seen, by: host.actor }).events);
    return journal.state;
  });
}
