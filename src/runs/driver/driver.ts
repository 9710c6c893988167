import type { PawlSettings } from '../../config/user-settings-file.ts';
import { atWorkedMs, openStep } from '../../core/journal/selectors.ts';
import type { Step } from '../../core/journal/steps.ts';
import { callsAgent, isWaiting } from '../../core/journal/steps.ts';
import { mustAbort } from '../../core/limits/budget.ts';
import { decide } from '../../core/run/decide.ts';
import { awakeMs } from '../../process/clock.ts';
import { Fenced } from '../../store/tables/leases.ts';
import type { RunContext } from '../context.ts';
import { requireUnmoved } from '../lifecycle/moved-repository.ts';
import { perform } from '../steps/perform.ts';
import { isOverDailyBudget } from './daily-budget.ts';
import { waitForPlace } from './machine-queue.ts';

/** How often a step in progress saves its events and looks for a person's commands. */
const PULSE_MS = 100;
/** A database server is asked less often. Temporal's signal delivers a person's command sooner. */
const SHARED_PULSE_MS = 1000;
const TICK_MS = 15_000;

/** Decides, records that a step started, performs it, and so on until the run has ended. A child has no `machine`. */
export async function drive(context: RunContext, machine?: PawlSettings): Promise<void> {
  const { journal, watcher } = context;
  const stopwatch = startStopwatch(journal.state.time.workedMs);
  journal.workedMs = stopwatch.read;
  const setWorking = (working: boolean): void => {
    stopwatch.run(working);
    watcher.onWorking?.(working);
  };
  context.setWorking = setWorking;
  let currentStep = new AbortController();
  let failure: unknown;

  const enforce = (): void => {
    if (mustAbort(atWorkedMs(journal.state, stopwatch.read()))) currentStep.abort();
  };
  const fail = (error: unknown): void => {
    failure ??= error;
    currentStep.abort();
  };
  const save = async (): Promise<void> => {
    await journal.flush();
    if (callsAgent(openStep(journal.state))) await isOverDailyBudget(context, 'going-on');
  };
  journal.onEntry = (entry): void => {
    enforce();
    // Spend must survive a crash, so it does not wait for the pulse.
    if (entry.type === 'spent') save().catch(fail);
    watcher.onEvent?.(entry, journal.state);
  };
  let nextRefreshAt = 0;
  const pulse = setInterval(() => {
    if (watcher.isDisconnected) stopwatch.hold(watcher.isDisconnected());
    // After the machine was suspended, its clocks may not show that the lease has run out.
    if (journal.fenced) fail(new Fenced(journal.state.id));
    enforce();
    if (stopwatch.read() - journal.state.time.workedMs > TICK_MS) journal.emit({ type: 'tick' });
    if (performance.now() < nextRefreshAt) return;
    nextRefreshAt = Number.POSITIVE_INFINITY;
    Promise.all([journal.refresh(), save()])
      .catch(fail)
      .finally(() => {
        nextRefreshAt = context.store.shared ? performance.now() + SHARED_PULSE_MS : 0;
      });
  }, PULSE_MS);
  const stop = (): void => {
    const { reason } = watcher.signal ?? {};
    const cause = watcher.suspends ? 'shutdown' : undefined;
    journal.emit({ type: 'stop-requested', reason: typeof reason === 'string' ? reason : 'It was stopped.', cause });
  };
  const yieldClaim = (): void =>
    journal.emit({ type: 'stop-requested', cause: 'stale', reason: 'Its claim expired and went to another run.' });
  watcher.signal?.addEventListener('abort', stop);
  context.claimLease?.lost.addEventListener('abort', yieldClaim);

  const take = async (step: Step): Promise<void> => {
    currentStep = new AbortController();
    const { signal } = currentStep;
    journal.emit({ type: 'step-started', step });
    setWorking(!isWaiting(step));
    await journal.flush();
    await requireUnmoved(journal.state, context.repository, context.host.env);
    await perform({ context, signal }, step).catch((error) => {
      if (!signal.aborted || (error !== signal.reason && error?.cause !== signal.reason)) throw error;
    });
    if (failure) throw failure;
    setWorking(true);
    if (openStep(journal.state)) journal.emit({ type: 'step-ended' });
  };

  try {
    if (watcher.signal?.aborted) stop();
    if (context.claimLease?.lost.aborted) yieldClaim();
    if (machine) await waitForPlace(context, machine.maxGoals);
    watcher.onQueueChecked?.(journal.state);
    let cleared = false;
    for (let next = decide(journal.state); next; next = decide(journal.state)) {
      if (next.kind === 'record') journal.emit(next.event);
      else if (watcher.beforeStep && !cleared) {
        setWorking(false);
        await watcher.beforeStep(next);
        // A person may have given a command during the wait, so decide again.
        cleared = true;
      } else {
        cleared = false;
        await take(next);
      }
    }
    await journal.flush();
  } finally {
    clearInterval(pulse);
    watcher.signal?.removeEventListener('abort', stop);
    context.claimLease?.lost.removeEventListener('abort', yieldClaim);
  }
}

/** Measures working time. It is paused while the machine sleeps, after `run(false)` and after `hold(true)`. */
function startStopwatch(from: number): { read(): number; run(running: boolean): void; hold(held: boolean): void } {
  let total: number = from;
  let since: number | undefined = awakeMs();
  const read = (): number => total + (since === undefined ? 0 : awakeMs() - since);
  const flags = { running: true, held: false };
  const set = (change: Partial<typeof flags>): void => {
    const { running, held } = Object.assign(flags, change);
    total = read();
    since = running && !held ? awakeMs() : undefined;
  };
  return { read, run: (running): void => set({ running }), hold: (held): void => set({ held }) };
}
