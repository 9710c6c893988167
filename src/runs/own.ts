// Owning a run: one process at a time drives it, and a new owner first clears up after a dead one.
import { errorMessage, InputError, OutsideError } from '../core/errors.ts';
import { headOf, type RunState } from '../core/state.ts';
import { endMarked } from '../process/end.ts';
import { newMark } from '../process/mark.ts';
import { isAlive, thisProcess } from '../process/owner.ts';
import { isDiskFull } from '../store/faults.ts';
import type { Driver } from '../store/store.ts';
import { holderOf, poolOf, slotsHeldBy } from '../workspace/pool.ts';
import { release } from '../workspace/provision.ts';
import { clearRefLocks } from '../workspace/refs.ts';
import { moveTo, openWorktree } from '../workspace/worktree.ts';
import { type Context, closeContext, openContext, warn } from './context.ts';
import { drive } from './driver.ts';
import type { Host, Watcher } from './host.ts';
import { Journal, noSuchRun } from './journal.ts';
import { siteOf } from './sites.ts';
import type { Tenure } from './tenure.ts';

export function newDriver(): Driver {
  return { ...thisProcess(), mark: newMark() };
}

/** Lends `work` a run that no live process is driving. */
export async function takeOver<T>(
  host: Host,
  id: string,
  work: (journal: Journal, driver: Driver) => Promise<T>,
): Promise<T> {
  const stored = await host.store.find(id);
  if (!stored) throw noSuchRun(id);
  const [former, driver] = [stored.driver, newDriver()];
  const busy = new InputError(`Run ${id} is still going. To watch it: pawl logs ${id} -f. To end it: pawl stop ${id}`);
  if (former && isAlive(former)) throw busy;
  // Before the hand-over, so that a crash here does not lose the mark.
  if (former) await endMarked(former.mark);
  if (!(await host.store.handOver(id, former, driver))) throw busy;
  return asOwner(host, id, driver, work);
}

export async function asOwner<T>(
  host: Host,
  id: string,
  driver: Driver,
  work: (journal: Journal, driver: Driver) => Promise<T>,
): Promise<T> {
  try {
    return await work(await Journal.open(host.store, id), driver);
  } finally {
    // If the store cannot be written the owner stays on record, and is found dead once this process ends.
    await host.store.handOver(id, driver, undefined).catch(() => {});
  }
}

/** Drives a run that this process owns to its end. */
export async function driveToEnd(
  host: Host,
  journal: Journal,
  driver: Driver,
  watcher: Watcher,
  tenure?: Tenure,
): Promise<RunState> {
  let context: Context | undefined;
  try {
    watcher.onStart?.(journal.state);
    context = { ...(await openContext(host, journal, driver.mark, watcher)), tenure };
    await recover(context);
    await drive(context);
    return journal.state;
  } catch (error) {
    await journal.flush().catch(() => {});
    throw interruption(error, journal.state.id, host.store.home);
  } finally {
    if (context) await closeContext(context);
  }
}

async function recover(context: Context): Promise<void> {
  const { journal, repository, store } = context;
  const { id, lease, dirty } = journal.state;
  clearRefLocks(repository, id);
  const worktree = lease && holderOf(lease.slot) === id ? openWorktree(repository, lease.slot) : undefined;
  if (worktree) {
    context.site = siteOf(context, worktree);
    // What an agent left is work, and gets its checkpoint. Anything else was left by a check or by git.
    if (!dirty) await moveTo(worktree, headOf(journal.state).commit);
  } else if (lease) {
    if (dirty) warn(context, 'The worktree was gone after the crash, and with it the work of the turn in progress.');
    journal.emit({ type: 'lease-lost' });
  }
  for (const slot of slotsHeldBy(poolOf(store.home, repository.gitDir), id)) {
    if (slot !== worktree?.slot) await release(repository, slot);
  }
}

function interruption(error: unknown, id: string, home: string): unknown {
  const next = `Run ${id} is interrupted and its work is kept. To go on: pawl resume ${id}`;
  if (isDiskFull(error) && !errorMessage(error).includes('disk is full or failing')) {
    const text = `The disk is full (${errorMessage(error)}). Free some space for ${home} and the repository; pawl gc removes what pawl no longer needs.`;
    return new OutsideError(`${text}\n${next}`, { cause: error });
  }
  const expected =
    error instanceof OutsideError || error instanceof InputError || (error instanceof Error && 'syscall' in error);
  return expected ? new OutsideError(`${errorMessage(error)}\n${next}`, { cause: error }) : error;
}
