// Owning a run: one process at a time drives it, and a new owner first ends what a dead one left running.

import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CreatedEvent, JournalEntry } from '../../core/journal/events.ts';
import { isHeldByPerson } from '../../core/journal/selectors.ts';
import { fold } from '../../core/run/fold.ts';
import { InputError } from '../../core/shared/errors.ts';
import { endMarked } from '../../process/cleanup/kill.ts';
import { newMark } from '../../process/cleanup/mark.ts';
import { isAlive, pidNamespaceId, thisProcess } from '../../process/cleanup/owner.ts';
import { markFile } from '../../store/home.ts';
import type { Driver } from '../../store/store.ts';
import type { Host, Watcher } from '../host.ts';
import { Journal, noSuchRun } from '../journal.ts';
import { callersSpan } from '../telemetry/enabled.ts';

/** No vowels, so that no id spells a word, and nothing that reads as another character. */
const ID_CHARACTERS = 'bcdfghjkmnpqrstvwxz23456789';

/** Longer than the webhook of a notice may take to answer. */
const RELEASE_WAIT_MS = 20_000;
const POLL_MS = 50;

export type OwnerTask<T> = (journal: Journal, driver: Driver) => Promise<T>;

function newDriver({ store }: Host): Driver {
  return { ...thisProcess(), mark: newMark(), ...(store.shared && { space: pidNamespaceId(), home: store.home }) };
}

/** Records a new run under a free id, and calls `work` as its owner. */
export async function createRun<T>(
  host: Host,
  created: (id: string) => Omit<CreatedEvent, 'type' | 'id'>,
  work: OwnerTask<T>,
): Promise<T> {
  const driver = newDriver(host);
  const traceparent = callersSpan(host.env);
  for (let tries = 0; ; tries++) {
    const id = Array.from(
      { length: 4 + Math.floor(tries / 3) },
      () => ID_CHARACTERS[randomInt(ID_CHARACTERS.length)],
    ).join('');
    const entry: JournalEntry = { type: 'created', id, ...created(id), traceparent, at: Date.now(), workedMs: 0 };
    if (await host.store.create(entry, fold([entry]), driver)) return asOwner(host, id, driver, work);
  }
}

/**
 * Calls `work` as the owner of a run. Throws if a live process is driving the run.
 * A run shows as ended while its owner still cleans up and sends notices, so this waits for such an owner.
 */
export async function withOwnership<T>(host: Host, id: string, work: OwnerTask<T>, watcher: Watcher = {}): Promise<T> {
  const driver = newDriver(host);
  if (await tryToOwn(host, id, driver)) return asOwner(host, id, driver, work);
  const { state: before } = await Journal.open(host.store, id);
  await waitToOwn(host, id, driver, watcher);
  return asOwner(host, id, driver, async (journal) => {
    // Whoever gave this command did not know that a person has the worktree.
    if (isHeldByPerson(journal.state) && !isHeldByPerson(before))
      throw new InputError(`Run ${id} has just been taken over, so nothing was done.`, { code: 'run-changed' });
    return work(journal, driver);
  });
}

async function waitToOwn(host: Host, id: string, driver: Driver, { signal, onWait }: Watcher): Promise<void> {
  const busy = (message: string): InputError => new InputError(message, { code: 'run-busy' });
  const giveUpAt = Date.now() + RELEASE_WAIT_MS;
  for (let tries = 0; Date.now() < giveUpAt; tries++) {
    if (!(await host.store.find(id))?.result.outcome)
      throw busy(`Run ${id} is still going. To watch it: pawl logs ${id} -f. To end it: pawl stop ${id}`);
    if (tries === 0) onWait?.(`Another process of pawl is finishing with run ${id}, and this one waits for it.`);
    await sleep(POLL_MS);
    if (signal?.aborted) throw busy(`The wait for run ${id} was stopped, so nothing was done.`);
    if (await tryToOwn(host, id, driver)) return;
  }
  throw busy(`Run ${id} has ended, but another process of pawl is still busy with it. Try again in a moment.`);
}

/** Returns false if the former owner is alive, or if another process took the run first. */
async function tryToOwn({ store }: Host, id: string, driver: Driver): Promise<boolean> {
  const stored = await store.find(id);
  if (!stored) throw noSuchRun(id);
  const former = stored.driver;
  // An owner that uses the same worktrees is never replaced while it is alive, even if its lease has expired.
  const here = former?.space === driver.space && former?.home === driver.home;
  if (former && isAlive(here ? { ...former, held: undefined } : former)) return false;
  // This comes before the change of owner, so that a crash here does not lose the old mark.
  if (former && here) await endMarked(former.mark);
  return store.handOver(id, former, driver);
}

async function asOwner<T>(host: Host, id: string, driver: Driver, work: OwnerTask<T>): Promise<T> {
  const sign = host.store.shared ? markFile(host.store.home, driver.mark) : undefined;
  try {
    if (sign) fs.writeFileSync(sign, id);
    return await work(await Journal.open(host.store, id, driver), driver);
  } finally {
    if (sign) fs.rmSync(sign, { force: true });
    // If the store cannot be written, this process stays on record as the owner, and is found dead once it ends.
    await host.store.handOver(id, driver, undefined).catch(() => {});
  }
}
