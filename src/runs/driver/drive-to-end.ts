// Driving a run that this process owns, after clearing up what a dead owner left.

import { readUserSettings } from '../../config/user-settings.ts';
import type { PawlSettings } from '../../config/user-settings-file.ts';
import { bestOf, headOf, openStep } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { isBeingRebased } from '../../core/landing/entries.ts';
import { errorCode, errorMessage, isExpected, OutsideError } from '../../core/shared/errors.ts';
import { keepAwake } from '../../process/keep-awake.ts';
import { isDiskFull } from '../../store/db/errors.ts';
import type { Driver } from '../../store/store.ts';
import { clearRefLocks } from '../../workspace/git/refs.ts';
import { readWorktreeSecrets } from '../../workspace/secrets/known.ts';
import { moveTo, recoverWorktree } from '../../workspace/worktrees/contents.ts';
import { slotsHeldBy, unlinkWorktree } from '../../workspace/worktrees/pool.ts';
import { releaseSlot } from '../../workspace/worktrees/provision.ts';
import { openWorktree } from '../../workspace/worktrees/worktree.ts';
import { closeContext, openContext, type RunContext, warn } from '../context.ts';
import { asPrepared } from '../exec/worktrees.ts';
import type { Host, Watcher } from '../host.ts';
import type { Journal } from '../journal.ts';
import { followMove } from '../lifecycle/moved-repository.ts';
import { shareFiles } from '../queries/shared-files.ts';
import { recoverServices } from '../services/recover.ts';
import type { RunTracer } from '../telemetry/follow.ts';
import { startTracing } from '../telemetry/start.ts';
import { recoverChildren } from './children.ts';
import type { ClaimLease } from './claims.ts';
import { drive } from './driver.ts';
import { notifyOfEnding } from './notify.ts';
import { recoverSpend } from './recover-spend.ts';

/** Drives a run that this process owns to its end. */
export async function driveToEnd(
  host: Host,
  journal: Journal,
  driver: Driver,
  watcher: Watcher,
  claimLease?: ClaimLease,
  parentTracing?: RunTracer,
): Promise<RunState> {
  let context: RunContext | undefined;
  let files: Awaited<ReturnType<typeof shareFiles>> | undefined;
  let tracing: RunTracer | undefined;
  // A trial has a store of its own, and so a trace of its own.
  const driveChild: RunContext['drive'] = (...child) =>
    driveToEnd(...child, undefined, child[0].store === host.store ? tracing : undefined);
  let allowSleep: (() => void) | undefined;
  // A landing sends one notice for all of its runs.
  const isSentBack = isBeingRebased(journal.state) && bestOf(journal.state).cause === 'start';
  const dismissGuard = host.guard?.(driver.mark);
  try {
    // The run must be in the store before anyone is told that it has started.
    await journal.flush();
    watcher.onStart?.(journal.state);
    const isOnlyStopped = journal.state.steering.stop !== undefined;
    const machine = journal.state.spec.parent || isOnlyStopped ? undefined : await readUserSettings(host.env);
    if (machine?.keepAwake) allowSleep = keepAwake(host.env);
    await recoverSpend(host.store, journal);
    if (host.store.shared) files = await shareFiles(host.store, journal.state.id, driver);
    await followMove(journal, host.env);
    for (let moved = true; moved; ) {
      if (context) await closeContext(context);
      context = await openContext(host, journal, driver, watcher, driveChild);
      context.claimLease = claimLease;
      context.sendFiles = files?.send;
      tracing ??= await startTracing(context, parentTracing);
      moved = await driveUntilMoved(context, machine);
    }
    if (!isSentBack) await notifyOfEnding(host, journal);
  } catch (error) {
    await journal.flush().catch(() => {});
    throw interruption(error, journal.state.id, host.store.home);
  } finally {
    allowSleep?.();
    dismissGuard?.();
    await Promise.all([tracing?.end(), files?.close(), context && closeContext(context)]);
  }
  return journal.state;
}

/** Returns true if the user's repository was moved meanwhile. The run then continues as it does after a crash. */
async function driveUntilMoved(context: RunContext, machine: PawlSettings | undefined): Promise<boolean> {
  try {
    await recoverServices(context);
    await recover(context);
    await recoverChildren(context);
    if (openStep(context.journal.state)?.kind === 'trials')
      await (await import('../steps/experiment/recover.ts')).recoverTrials(context);
    await drive(context, machine);
    return false;
  } catch (error) {
    if (await followMove(context.journal, context.host.env)) return true;
    throw error;
  }
}

async function recover(context: RunContext): Promise<void> {
  const { journal, repository, store } = context;
  const { id } = journal.state;
  const { lease, unsaved } = journal.state.work;
  clearRefLocks(repository, id);
  const here = lease && slotsHeldBy(store.home, id).includes(lease.slot);
  const worktree = here ? openWorktree(repository, lease.slot) : undefined;
  if (worktree && lease) {
    context.scanner.learn(await readWorktreeSecrets(worktree, lease.carried));
    await unlinkWorktree(lease.slot);
    context.agentWorktree = asPrepared(context, worktree);
    // What an agent left is work, and gets its checkpoint. Anything else was left by a check or by git.
    await (unsaved ? recoverWorktree : moveTo)(worktree, headOf(journal.state).commit);
  } else if (lease) {
    if (unsaved) warn(context, 'The worktree was gone after the crash, and with it the work of the turn in progress.');
    journal.emit({ type: 'lease-lost' });
  }
  for (const slot of slotsHeldBy(store.home, id)) {
    if (slot !== worktree?.slot) await releaseSlot(repository, slot);
  }
}

function interruption(error: unknown, id: string, home: string): unknown {
  const next = `Run ${id} is interrupted and its work is kept. To go on: pawl resume ${id}`;
  if (isDiskFull(error) && errorCode(error) !== 'disk-full') {
    const text = `The disk is full (${errorMessage(error)}). Free some space for ${home} and the repository; pawl gc removes what pawl no longer needs.`;
    return new OutsideError(`${text}\n${next}`, { cause: error, code: 'disk-full' });
  }
  if (!isExpected(error)) return error;
  const code = error instanceof OutsideError ? error.code : undefined;
  return new OutsideError(`${errorMessage(error)}\n${next}`, { cause: error, code });
}
