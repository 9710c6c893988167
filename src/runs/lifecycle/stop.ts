// Ending a run from outside its process.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending, EndingCause } from '../../core/journal/ending.ts';
import { endingOf, isHeldByPerson } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { closeNow, decideCommand, mustCloseToStop, signature } from '../../core/run/commands.ts';
import { errorCode, InputError, OutsideError } from '../../core/shared/errors.ts';
import { backendOf } from '../backends/index.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { withOwnership } from '../driver/ownership.ts';
import type { Host, Watcher } from '../host.ts';
import { Journal } from '../journal.ts';
import { isDriven } from '../queries/runs.ts';
import { requireOutsideConversation } from './steer.ts';

const STOP_WAIT_MS = 60_000;

/** Ends a run that no process is driving, in pawl's own name. What an agent left in its worktree is saved first. */
export function closeRun(host: Host, id: string, ending: Ending): Promise<RunState> {
  return withOwnership(host, id, async (journal, driver) => {
    const { events, continues } = decideCommand(journal.state, { kind: 'close', ending });
    await journal.append([...signature(host.actor, 'stop'), ...events]);
    if (continues) {
      await driveToEnd(host, journal, driver, {});
      await journal.append(closeNow(journal.state, ending).events);
    }
    return journal.state;
  });
}

/** Asks the run's process to stop and waits for it. If that process is dead, saves the run's work in its place. */
export async function stopRun(
  host: Host,
  id: string,
  reason = 'It was stopped with pawl stop.',
  cause?: EndingCause,
): Promise<RunState> {
  const journal = await Journal.open(host.store, id);
  requireOutsideConversation(host, journal.state, 'stop this goal');
  requireTakeoverClosed(host, journal.state);
  if (mustCloseToStop(journal.state, cause)) return closeRun(host, id, { outcome: 'stopped', reason });
  const { events, continues } = decideCommand(journal.state, { kind: 'stop', reason, cause }, { by: host.actor });
  if (!continues) return journal.state;
  // A second stop cuts short the checks of a person's edits. If their process has died, it runs them again.
  const takesUpChecks = !cause && journal.state.steering.stop?.afterChecks && !isDriven(await host.store.find(id));
  if (!takesUpChecks) await journal.append(events);
  await (await backendOf(journal.state.spec)).signal(host, journal.state, 'stop');
  for (const giveUp = Date.now() + STOP_WAIT_MS; Date.now() < giveUp; await sleep(50)) {
    if (isDriven(await host.store.find(id))) continue;
    await journal.refresh();
    if (endingOf(journal.state)) return journal.state;
    try {
      return await withOwnership(host, id, (owned, owner) => driveToEnd(host, owned, owner, {}));
    } catch (error) {
      // A worker took the run first, and will carry out the stop.
      if (errorCode(error) !== 'run-busy') throw error;
    }
  }
  throw new OutsideError(
    `Run ${id} was asked to stop, but its process has not answered. If it is suspended, bring it back with fg.`,
  );
}

/** Carries out the stop that a run's dead process left undone, as it was asked for. */
export function carryOutStop(host: Host, id: string, watcher: Watcher): Promise<RunState> {
  return withOwnership(host, id, async (journal, driver) =>
    journal.state.steering.stop ? driveToEnd(host, journal, driver, watcher) : journal.state,
  );
}

/** The worktree goes back to the pool, and whatever the person then did in it would be wiped. */
export function requireTakeoverClosed({ env }: Host, state: RunState): void {
  if (!isHeldByPerson(state) || env.PAWL_TAKEOVER !== state.id) return;
  throw new InputError(
    `This was typed in what pawl takeover opened. Exit that first, and then hand run ${state.id} back.`,
    { code: 'handed-over' },
  );
}
