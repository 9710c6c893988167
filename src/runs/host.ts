import type { Action } from '../core/journal/action.ts';
import type { JournalEntry } from '../core/journal/events.ts';
import type { Rebase } from '../core/journal/rebase.ts';
import type { RunState } from '../core/journal/state.ts';
import type { Step } from '../core/journal/steps.ts';
import { InputError } from '../core/shared/errors.ts';
import type { Env } from '../process/which.ts';
import { homeOf } from '../store/home.ts';
import { Store } from '../store/store.ts';
import type { AskConsent } from './exec/confinement/machine.ts';

/** What every operation on runs needs. */
export interface Host {
  store: Store;
  env: Env;
  /** The name of the token that the command came with, if it came through `pawl serve`. */
  actor?: string;
  /** The worker's name, if this process is a worker. */
  worker?: string;
  /** Arranges that the processes with this mark are ended if this process freezes. Call the result to cancel that. */
  guard?(mark: string): () => void;
  /** Retries `work` while origin is unreachable. */
  retryOrigin?<T>(work: () => Promise<T>, kind: 'fetch' | 'push'): Promise<T>;
}

/** Runs work that needs origin. Only a worker retries it: anywhere else a person is there to try again. */
export function withOrigin<T>({ retryOrigin }: Host, kind: 'fetch' | 'push', work: () => Promise<T>): Promise<T> {
  return retryOrigin ? retryOrigin(work, kind) : work();
}

/**
 * The open stores, by home. A connection blocks while it waits for a lock, so a second connection in this process would
 * keep the first from ever finishing its transaction.
 */
const OPEN = new Map<string, { store: Promise<Store>; users: number }>();

export async function withHost<T>(env: Env, work: (host: Host) => Promise<T>): Promise<T> {
  if (env.PAWL_HIDDEN_HOME === homeOf(env))
    throw new InputError(
      'Only a person can do that, and this was started from inside a run, from which pawl’s store is hidden. To use a pawl of its own, set PAWL_HOME.',
      { code: 'person-only' },
    );
  const url = env.PAWL_DATABASE_URL || undefined;
  const home = `${homeOf(env)} ${url}`;
  const shared = OPEN.get(home) ?? { store: Store.open(homeOf(env), url), users: 0 };
  OPEN.set(home, shared);
  shared.users++;
  let store: Store | undefined;
  try {
    store = await shared.store;
    return await work({ store, env });
  } finally {
    if (--shared.users === 0) {
      OPEN.delete(home);
      await store?.close();
    }
  }
}

/** What the user is asked after the baseline, before anything is spent. */
export interface BaselineQuestion {
  /** Reasons to doubt that the checks will show the goal to be met. */
  warnings: string[];
  /** The tests that fail at the start, in a suite that is only partly red. */
  failing: string[];
}

export interface BaselineAnswer {
  goOn: boolean;
  /** The tests in `failing` that are not this goal's job. */
  knownRed: string[];
}

/** The caller's hooks into a run, and how it can stop the run. */
export interface Watcher {
  /** Stops the run, as `pawl stop` does. If the signal's reason is a string, it becomes the reason of the ending. */
  signal?: AbortSignal;
  /** If set, `signal` only means that pawl is shutting down, and the run's loop continues the run later. */
  suspends?: boolean;
  /** If set, a run is handed to the fleet and not followed. */
  detaches?: boolean;
  /** Whether the user has stopped watching. A fleet's run then continues, whatever `signal` says. */
  hasLeft?(): boolean;
  /** How a run of the fleet is stopped when the signal fires. */
  stop?(id: string): Promise<unknown>;
  /** The run waits for this before each step. If it throws, this process stops driving the run. */
  beforeStep?(step: Step): Promise<void>;
  /** Whether a server is unreachable. Such time is not working time. */
  isDisconnected?(): boolean;
  /** Called when the run's working time stops or starts. */
  onWorking?(working: boolean): void;
  /** Called if the run cannot begin at once. */
  onWait?(why: string): void;
  /** Called once, before any step. */
  onStart?(state: RunState): void;
  /** Called each time the store says whether the run works now, or waits behind this machine's other goals. */
  onQueueChecked?(state: RunState): void;
  onEvent?(entry: JournalEntry, state: RunState): void;
  /** What the agent or a check is doing now. It is in the logs, and not in the journal. */
  onActivity?(text: string): void;
  /** Why an action that no person has approved is no longer allowed, if it is not. */
  whyNotAllowed?(action: Action, state: RunState): Promise<string | undefined>;
  /** How a landing has one of its runs rebased. It is passed in and not imported, because that starts a driver. */
  rebaseRun?(id: string, wanted: { rebase?: Rebase; work: string }, watcher: Watcher): Promise<RunState>;
  askConsent?: AskConsent;
  ask?(question: BaselineQuestion, signal: AbortSignal): Promise<BaselineAnswer>;
}
