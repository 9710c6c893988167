// The time that a run spends on one worker. It uses the same driver as a local run, which waits at a gate before each
// step.

import { endingOf } from '../core/journal/selectors.ts';
import type { RunState } from '../core/journal/state.ts';
import { isFinished } from '../core/run/command-conditions.ts';
import { MAX_FLEET_CRASHES } from '../core/run/crashes.ts';
import { endingAfterError, giveUpEvents, haltReason } from '../core/run/failover.ts';
import { isLoopRun, listedNames } from '../core/security/confinement-options.ts';
import { errorMessage } from '../core/shared/errors.ts';
import { oneLine } from '../core/shared/text.ts';
import { readWithdrawalReason } from '../loops/dispatch/dispatch.ts';
import { recordResultOfRun } from '../loops/follow-up/result-of-run.ts';
import { withProject } from '../loops/project.ts';
import { clearOrigin, familyOf } from '../runs/backends/fleet/repository.ts';
import type { Seat } from '../runs/backends/fleet/temporal/contract.ts';
import { driveToEnd } from '../runs/driver/drive-to-end.ts';
import { withOwnership } from '../runs/driver/ownership.ts';
import { type Host, type Watcher, withOrigin } from '../runs/host.ts';
import type { Journal } from '../runs/journal.ts';
import { findAccounts } from '../runs/lifecycle/accounts.ts';
import { repositoryOf } from '../runs/repository.ts';
import { type Driver, Fenced } from '../store/tables/leases.ts';
import { isMirror, OriginError, openMirror } from '../workspace/mirrors/mirror.ts';
import { allSlots, readSlotHolder, removeSlot } from '../workspace/worktrees/pool.ts';
import { ActivityRefusal } from './heartbeat.ts';
import { retryOrigin, unlessDrained } from './origin-retry.ts';
import { POLL_MS, StepGate, WorkerDraining } from './step-gate.ts';
import { errorLogger, type WorkerContext, workerHealth } from './worker-context.ts';

export class RunSession {
  /** Resolves when the run has ended, and rejects if it has left this worker. */
  readonly done: Promise<void>;
  readonly #context: WorkerContext;
  readonly #gate: StepGate;
  #journal?: Journal;

  constructor(context: WorkerContext, id: string) {
    this.#context = context;
    this.#gate = new StepGate(context);
    this.done = withOwnership(context.host, id, (journal, driver) => this.#drive(journal, driver)).finally(() =>
      this.#gate.answer(undefined),
    );
  }

  step(): Promise<Seat | undefined> {
    return this.#gate.open();
  }

  async hear(): Promise<void> {
    await this.#journal?.refresh();
  }

  async #drive(journal: Journal, driver: Driver): Promise<void> {
    const context = this.#context;
    if (endingOf(journal.state)) return;
    this.#journal = journal;
    const host: Host = {
      ...context.host,
      retryOrigin: (work, kind) => retryOrigin(context, journal, work, kind === 'push'),
    };
    const haltCheck = setInterval(() => {
      const reason = haltReason(journal.state, workerHealth(context));
      if (reason) journal.emit({ type: 'halted', reason });
    }, POLL_MS);
    try {
      await takeRun(context, journal);
      await driveToEnd(host, journal, driver, this.#watcher(host, journal));
    } catch (error) {
      await handleDriverError(context, journal, error);
    } finally {
      clearInterval(haltCheck);
    }
    await cleanUp(context, journal.state);
  }

  #watcher(host: Host, journal: Journal): Watcher {
    const { observer, healthCheck } = this.#context;
    const { loop } = journal.state.spec.assignment ?? {};
    const name = loop?.name ?? 'goal';
    return {
      onStart: (state): void => observer.onRun?.(name, state),
      onEvent: (entry, state): void => observer.onEvent?.(name, entry, state),
      beforeStep: (step): Promise<void> => this.#gate.pass(journal, step),
      isDisconnected: (): boolean => healthCheck.unreachable !== undefined,
      whyNotAllowed: loop && actionChecker(host, name),
    };
  }
}

async function takeRun({ host, status }: WorkerContext, journal: Journal): Promise<void> {
  const { id } = journal.state;
  const { goal } = journal.state.spec;
  const { worker } = journal.state.owner;
  // The run's worktrees from an earlier session here are out of date, and may have the same path as the last worker's.
  if (worker !== undefined && worker !== status.name) await removeWorktrees(host, id);
  const listed = isLoopRun(journal.state.spec) ? listedNames(journal.state.spec) : undefined;
  // An error is ignored here: if an agent cannot be used on this worker, its first call says why.
  const accounts = await findAccounts(goal, host.env, listed).catch(() => journal.state.spec.accounts);
  journal.emit({ type: 'seated', worker: status.name, accounts });
  if (journal.state.owner.crashes >= MAX_FLEET_CRASHES) throw new Error('Its worker died each time.');
}

/** Checks each action against the loop's file as it is now on origin. */
function actionChecker(host: Host, loop: string): Watcher['whyNotAllowed'] {
  return async (action, state) => {
    const { origin } = state.spec;
    const { checkout } = await withOrigin(host, 'fetch', () =>
      openMirror(host.store.home, origin.remote ?? '', host.env, true),
    );
    // A person may fire a loop whose file they have not pushed. Then there is no file to check against.
    return withProject(checkout, host.env, {}, async (project) =>
      project.catalog.find(loop) || isMirror(origin) ? readWithdrawalReason(project, loop, action) : undefined,
    );
  };
}

/**
 * Handles an error of the driver. Returns only if it has ended the run. Otherwise it throws, and Temporal offers the
 * run again to any worker.
 */
async function handleDriverError({ host, observer }: WorkerContext, journal: Journal, error: unknown): Promise<void> {
  const { id } = journal.state;
  if (error instanceof WorkerDraining) {
    await removeWorktrees(host, id);
    journal.emit({ type: 'queued' });
    await journal.flush();
    throw new ActivityRefusal('The worker is draining.');
  }
  const why = oneLine(errorMessage(error).split('\n')[0] ?? '', 600);
  errorLogger(observer, id)(why);
  if (findCause(error, Fenced)) {
    await removeWorktrees(host, id);
    throw new ActivityRefusal('The run has gone to another worker.');
  }
  const ending = endingAfterError(journal.state, why, findCause(error, OriginError)?.pushing ?? false);
  if (!ending) {
    // Keep the worktree, because this worker may be the next to take the run.
    journal.emit({ type: 'warned', text: `A worker could not go on: ${why}` });
    await journal.flush();
    throw new ActivityRefusal('The run has left this worker.');
  }
  await removeWorktrees(host, id);
  for (const event of giveUpEvents(journal.state, ending)) journal.emit(event);
  await journal.flush();
}

/**
 * Searches the chain of causes, because the driver of a run wraps its errors, and so does the driver of each parent
 * run.
 */
function findCause<T>(error: unknown, kind: new (...given: never[]) => T): T | undefined {
  if (error instanceof kind) return error;
  return error instanceof Error ? findCause(error.cause, kind) : undefined;
}

async function removeWorktrees(host: Host, id: string): Promise<void> {
  const family = await familyOf(host, id);
  for (const slot of allSlots(host.store.home)) if (family.includes(readSlotHolder(slot) ?? '')) await removeSlot(slot);
}

/** Errors are ignored: `pawl gc` and the loop's next firing do this work again. */
async function cleanUp(context: WorkerContext, state: RunState): Promise<void> {
  const { host, observer } = context;
  if (isFinished(state)) {
    const removeRefs = async (): Promise<void> => clearOrigin(host, await repositoryOf(host, state, []), state);
    await unlessDrained(context, removeRefs).catch(() => {});
  }
  await recordResultOfRun(host, state, observer).catch(() => {});
}
