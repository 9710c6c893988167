// What a person can do to a run that exists.
import { setTimeout as sleep } from 'node:timers/promises';
import { installedAgent } from '../agents/registry.ts';
import { type BudgetInput, LIMITS } from '../config/input.ts';
import { budgetOf } from '../config/resolve.ts';
import { type Locate, validate } from '../config/validate.ts';
import { InputError, OutsideError } from '../core/errors.ts';
import { EXIT_CODES } from '../core/result.ts';
import type { RunState } from '../core/state.ts';
import { isAlive } from '../process/owner.ts';
import { requireSandbox } from '../process/sandbox/sandbox.ts';
import type { Host, Watcher } from './host.ts';
import { Journal } from './journal.ts';
import { driveToEnd, takeOver } from './own.ts';

const STOP_WAIT_MS = 60_000;

export interface Resumption {
  /** New totals, not additions. */
  budget?: BudgetInput;
  note?: string;
  locate?: Locate;
}

export async function resumeRun(
  host: Host,
  id: string,
  { budget: given, note: written, locate }: Resumption,
  watcher: Watcher,
): Promise<RunState> {
  const budget = budgetOf(validate({ budget: given }, locate));
  const note = checkedNote(written);
  return takeOver(host, id, async (journal, driver) => {
    const { ending, limit, accounts } = journal.state;
    if (ending && EXIT_CODES[ending.outcome] === 0) {
      if (note)
        throw new InputError(
          `Run ${id} has met its goal, so no agent would read the note. Apply it (pawl apply ${id}) and start a new goal.`,
        );
      return journal.state;
    }
    for (const spec of Object.keys(accounts)) await installedAgent(spec, host.env);
    if (journal.state.goal.sandbox) await requireSandbox(host.env);
    // A person who resumes a run that a limit ended may know better, having bought more or changed the login.
    if (ending && ending.outcome !== 'stopped' && limit) {
      for (const account of Object.values(accounts)) await host.store.setLimit(account.id, undefined);
    }
    journal.emit({ type: 'resumed', budget, note });
    return driveToEnd(host, journal, driver, watcher);
  });
}

function checkedNote(note: string | undefined): string | undefined {
  if (note && note.length > LIMITS.note)
    throw new InputError(`The note has ${note.length} characters, and the limit is ${LIMITS.note}.`);
  return note?.trim() || undefined;
}

/** Accepts the commit that the run is waiting on, despite the doubts that it named. The rest of the proof still runs. */
export function approveRun(host: Host, id: string, watcher: Watcher): Promise<RunState> {
  return takeOver(host, id, async (journal, driver) => {
    const { ending } = journal.state;
    if (!ending?.approval) {
      const why =
        ending?.outcome === 'needs-human'
          ? `It needs an answer: pawl resume ${id} --note "…"`
          : `It is ${ending?.outcome ?? 'interrupted'}: pawl show ${id}`;
      throw new InputError(`Run ${id} has nothing to approve. ${why}`);
    }
    if (journal.state.goal.sandbox) await requireSandbox(host.env);
    journal.emit({ type: 'approved', commit: ending.approval.commit });
    return driveToEnd(host, journal, driver, watcher);
  });
}

export function rejectRun(host: Host, id: string, written?: string): Promise<RunState> {
  const why = checkedNote(written);
  return takeOver(host, id, async (journal) => {
    const { ending, branch } = journal.state;
    if (ending?.outcome !== 'needs-human') {
      throw new InputError(
        `Run ${id} is not waiting for a person. It is ${ending?.outcome ?? 'interrupted'}: pawl show ${id}`,
      );
    }
    journal.emit({ type: 'rejected', reason: why });
    journal.emit({
      type: 'ended',
      branch,
      ending: { outcome: 'stopped', reason: why ? `A person rejected it: ${why}` : 'A person rejected it.' },
    });
    await journal.flush();
    return journal.state;
  });
}

/** Asks the run's process to stop and waits for it. If that process is dead, saves the run's work in its place. */
export async function stopRun(host: Host, id: string): Promise<RunState> {
  const journal = await Journal.open(host.store, id);
  if (journal.state.ending) return journal.state;
  journal.emit({ type: 'stop-requested', reason: 'It was stopped with pawl stop.' });
  await journal.flush();
  for (const giveUp = Date.now() + STOP_WAIT_MS; Date.now() < giveUp; await sleep(50)) {
    const driver = (await host.store.find(id))?.driver;
    if (driver && isAlive(driver)) continue;
    await journal.refresh();
    return journal.state.ending
      ? journal.state
      : takeOver(host, id, (owned, owner) => driveToEnd(host, owned, owner, {}));
  }
  throw new OutsideError(
    `Run ${id} was asked to stop, but its process has not answered. If it is suspended, bring it back with fg.`,
  );
}
