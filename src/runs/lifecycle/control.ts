// What a person can do to a run that exists.
import { setTimeout as sleep } from 'node:timers/promises';
import { installedAgent } from '../../agents/registry.ts';
import type { BudgetInput, GoalInput } from '../../config/goal/input.ts';
import { budgetOf } from '../../config/goal/resolve.ts';
import { specsOf } from '../../config/goal/roles.ts';
import { type Locate, validate } from '../../config/parse/validate.ts';
import { hasActed } from '../../core/actions/flow.ts';
import type { Budget } from '../../core/goal/goal.ts';
import type { Cause, Ending } from '../../core/journal/events.ts';
import type { RunState } from '../../core/journal/state.ts';
import { InputError, OutsideError } from '../../core/shared/errors.ts';
import { awaitsPerson, endedUnmet, isFinished, isLoopResult, isResult } from '../../core/views/allowed-commands.ts';
import { isAlive } from '../../process/cleanup/owner.ts';
import { type Tenure, withClaims } from '../driver/claims.ts';
import { StillGoing, takeOver } from '../driver/ownership.ts';
import { driveToEnd } from '../driver/recover.ts';
import { chooseConfiner } from '../exec/confinement/machine.ts';
import type { Host, Watcher } from '../host.ts';
import { Journal } from '../journal.ts';
import { checkedNote, requirePerson, signalFleet } from './steer.ts';

const STOP_WAIT_MS = 60_000;

export interface Resumption {
  /** New totals, not additions. */
  budget?: BudgetInput;
  note?: string;
  /** More variables to pass on. */
  env?: GoalInput['env'];
  locate?: Locate;
  /** The run's claims, where the caller has taken them. */
  tenure?: Tenure;
}

export function checkedResumption({ budget, note, env, locate }: Resumption): {
  budget: Partial<Budget>;
  note?: string;
  env?: string[];
} {
  const keys = validate({ budget, env }, locate);
  return { budget: budgetOf(keys), note: checkedNote(note), env: keys.env };
}

/** Of a run that no process is driving. */
function standingOf({ id, ending, queued }: RunState): string {
  return `It is ${ending?.outcome ?? (queued ? 'queued' : 'interrupted')}: pawl show ${id}`;
}

/** Lends `work` a run, and the way to go on with it: in this process, or for a run of the fleet on a worker. */
async function sendOn(
  host: Host,
  id: string,
  word: 'approve' | 'resume',
  watcher: Watcher,
  work: (journal: Journal, drive: (tenure?: Tenure) => Promise<RunState>) => Promise<RunState>,
): Promise<RunState> {
  if (!(await host.store.find(id))?.result.fleet)
    return takeOver(host, id, (journal, driver) =>
      work(journal, (tenure) => driveToEnd(host, journal, driver, watcher, tenure)),
    );
  const queue = async (journal: Journal): Promise<Journal> => {
    await work(journal, async (tenure) => {
      journal.emit({ type: 'queued' });
      await journal.flush();
      await tenure?.bind();
      return journal.state;
    });
    return journal;
  };
  return (await import('../backends/fleet/submit.ts')).handToFleet(host, word, watcher, () =>
    takeOver(host, id, queue),
  );
}

export async function resumeRun(host: Host, id: string, given: Resumption, watcher: Watcher): Promise<RunState> {
  const { budget, note, env } = checkedResumption(given);
  const held = given.tenure;
  return sendOn(host, id, 'resume', watcher, async (journal, drive) => {
    if (!held) await requireSay(host, journal.state, 'resume a run');
    requireLeft(host, journal.state);
    if (isFinished(journal.state)) {
      if (note)
        throw new InputError(
          `Run ${id} has met its goal, so no agent would read the note. Apply it (pawl apply ${id}) and start a new goal.`,
        );
      return journal.state;
    }
    if (note && hasActed(journal.state))
      throw new InputError(`Run ${id} has begun its actions, so its work can no longer change. Approve or reject it.`);
    await makeReady(host, journal.state, watcher);
    const goOn = (tenure?: Tenure): Promise<RunState> => {
      journal.emit({ type: 'resumed', budget, note, env });
      return drive(tenure);
    };
    return held ? goOn(held) : withClaims(host.store, journal.state, goOn);
  });
}

async function requireSay(host: Host, { id, parent }: RunState, what: string): Promise<void> {
  await requirePerson(host, what);
  if (parent) throw new InputError(`Run ${id} is part of run ${parent.run}, and goes on or ends with that.`);
}

/** The worktree goes back to the pool, and whatever was then done in it would be wiped. */
function requireLeft({ env }: Host, { id, handedOver }: RunState): void {
  if (handedOver && env.PAWL_TAKEOVER === id)
    throw new InputError(`This was typed in what pawl takeover opened. Exit that first, and then hand run ${id} back.`);
}

async function makeReady(
  host: Host,
  { ending, limit, accounts, goal, fleet }: RunState,
  watcher: Watcher,
): Promise<void> {
  for (const spec of fleet ? [] : Object.keys(accounts)) await installedAgent(spec, host.env);
  if (!fleet) await chooseConfiner(goal, specsOf(goal), host.env, watcher.askConsent);
  // A person who resumes a run that a limit ended may know better, having bought more or changed the login.
  if (ending && ending.outcome !== 'stopped' && limit) {
    for (const account of Object.values(accounts)) await host.store.setLimit(account.id, undefined);
  }
}

/**
 * Accepts the commit that the run is waiting on, despite the doubts that it named. The rest of the proof still runs.
 * A loop's finished result is only marked as accepted. `seen` is the `updatedAt` of the run as the person was shown it.
 */
export function approveRun(host: Host, id: string, watcher: Watcher, seen?: string): Promise<RunState> {
  return sendOn(host, id, 'approve', watcher, async (journal, drive) => {
    await requireSay(host, journal.state, 'approve');
    const { ending, updatedAt, goal, fleet } = journal.state;
    if (seen !== undefined && Date.parse(seen) !== updatedAt)
      throw new InputError(`Run ${id} has changed since you saw it, so nothing is approved. Look at it again.`);
    if (isLoopResult(journal.state)) {
      journal.emit({ type: 'accepted' });
      await journal.flush();
      return journal.state;
    }
    if (!ending?.approval) {
      const why =
        ending?.cause === 'stale'
          ? ending.reason
          : ending?.outcome === 'needs-human'
            ? `It needs an answer: pawl resume ${id} --note "…"`
            : standingOf(journal.state);
      throw new InputError(`Run ${id} has nothing to approve. ${why}`);
    }
    if (!fleet) await chooseConfiner(goal, specsOf(goal), host.env, watcher.askConsent);
    const { commit } = ending.approval;
    return withClaims(host.store, journal.state, (tenure) => {
      journal.emit({ type: 'approved', commit });
      return drive(tenure);
    });
  });
}

export function rejectRun(host: Host, id: string, written?: string): Promise<RunState> {
  const why = checkedNote(written);
  return takeOver(host, id, async (journal) => {
    await requireSay(host, journal.state, 'reject');
    if (journal.state.handedOver)
      throw new InputError(`A person has the worktree of run ${id}. To end it and keep their work: pawl stop ${id}`);
    const { branch } = journal.state;
    const waiting = awaitsPerson(journal.state);
    if (!waiting && !isResult(journal.state) && !endedUnmet(journal.state)) {
      throw new InputError(`Run ${id} is not waiting for a person. ${standingOf(journal.state)}`);
    }
    journal.emit({ type: 'rejected', reason: why });
    const reason = why ? `A person rejected it: ${why}` : 'A person rejected it.';
    if (waiting) journal.emit({ type: 'ended', branch, ending: { outcome: 'stopped', reason } });
    await journal.flush();
    return journal.state;
  });
}

/** Ends a run that no process is driving, in pawl's own name. What an agent left in its worktree is saved first. */
export function closeRun(host: Host, id: string, ending: Ending): Promise<RunState> {
  return takeOver(host, id, async (journal, driver) => {
    const { ending: former } = journal.state;
    if (journal.state.handedOver) return journal.state;
    if (former && former.outcome !== 'needs-human' && former.cause !== 'shutdown') return journal.state;
    if (!former) {
      journal.emit({ type: 'stop-requested', reason: ending.reason, cause: 'shutdown' });
      await driveToEnd(host, journal, driver, {});
    }
    journal.emit({ type: 'ended', ending, branch: journal.state.branch });
    await journal.flush();
    return journal.state;
  });
}

/** Asks the run's process to stop and waits for it. If that process is dead, saves the run's work in its place. */
export async function stopRun(
  host: Host,
  id: string,
  reason = 'It was stopped with pawl stop.',
  cause?: Cause,
): Promise<RunState> {
  const journal = await Journal.open(host.store, id);
  const { ending } = journal.state;
  requireLeft(host, journal.state);
  // One that only a shutdown ended would be taken up again.
  if (ending?.cause === 'shutdown' && !cause) return closeRun(host, id, { outcome: 'stopped', reason });
  if (ending && !journal.state.handedOver) return journal.state;
  // What a person left in the worktree is saved as an agent's work would be.
  if (ending) journal.emit({ type: 'resumed', budget: {} });
  journal.emit({ type: 'stop-requested', reason, cause });
  await journal.flush();
  await signalFleet(host, journal.state, 'stop');
  for (const giveUp = Date.now() + STOP_WAIT_MS; Date.now() < giveUp; await sleep(50)) {
    const driver = (await host.store.find(id))?.driver;
    if (driver && isAlive(driver)) continue;
    await journal.refresh();
    if (journal.state.ending) return journal.state;
    try {
      return await takeOver(host, id, (owned, owner) => driveToEnd(host, owned, owner, {}));
    } catch (error) {
      // A worker was quicker, and carries the stop out.
      if (!(error instanceof StillGoing)) throw error;
    }
  }
  throw new OutsideError(
    `Run ${id} was asked to stop, but its process has not answered. If it is suspended, bring it back with fg.`,
  );
}
