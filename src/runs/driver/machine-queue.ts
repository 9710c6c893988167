// Keeps a typed goal waiting while its machine is working on as many as the user allows.

import { setTimeout as sleep } from 'node:timers/promises';
import { isQueued } from '../../core/journal/selectors.ts';
import { goalsAhead, onlyDelivers } from '../../core/limits/machine.ts';
import { count } from '../../core/shared/units.ts';
import type { RunResult } from '../../core/views/result.ts';
import { buildRunResult } from '../../core/views/result.ts';
import { isAlive } from '../../process/cleanup/owner.ts';
import type { RunContext } from '../context.ts';

const POLL_MS = 500;

/**
 * Loops have limits of their own, a fleet's worker has its slots, and a child works in its parent's place. Somebody is
 * waiting for a check or a conversation.
 */
function takesPlace({ parent, loop, landing, fleet, checked, conversation }: RunResult): boolean {
  return !parent && !loop && !landing && !fleet && !checked && !conversation;
}

/** Returns when the run may work, or has been asked to stop. The driver's pulse brings that request. */
export async function waitForPlace(
  { journal, store, driver, watcher, setWorking }: RunContext,
  maxGoals: number,
): Promise<void> {
  if (!takesPlace(buildRunResult(journal.state)) || journal.state.spec.assignment?.trial) return;
  while (!journal.state.steering.stop && !onlyDelivers(journal.state)) {
    const own = buildRunResult(journal.state);
    const drivers = (await store.drivers()).filter((each) => each.run !== own.id && each.driver.space === driver.space);
    const live = drivers.length < maxGoals ? [] : drivers.filter((each) => isAlive(each.driver));
    const stored = await Promise.all(live.map(({ run }) => store.find(run)));
    const others = stored.flatMap((run) => (run?.result.outcome === null && takesPlace(run.result) ? run.result : []));
    if (goalsAhead(own, others) < maxGoals) break;
    if (!isQueued(journal.state)) {
      setWorking?.(false);
      const reason = `This machine works on ${count(maxGoals, 'goal')} at once (maxGoals), and this one waits for its turn.`;
      await journal.append([{ type: 'queued', reason }]);
    }
    watcher.onQueueChecked?.(journal.state);
    await sleep(POLL_MS);
  }
  if (isQueued(journal.state)) await journal.append([{ type: 'dequeued' }]);
  setWorking?.(true);
}
