// Holding claims: the heartbeat, the fence, and giving them back.

import { endingOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { conflictOf, type Wanted } from '../../core/loops/admission.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import type { Store } from '../../store/store.ts';
import { bindClaims, liveClaims, releaseClaims, renewClaims, takeClaims } from '../../store/tables/claims.ts';
import type { LoopKey } from '../../store/tables/loop-runs.ts';

const HEARTBEAT_MS = 5000;

export interface ClaimLease {
  /** Whether every claim still has this tenure's token. If so, none can expire for a while. */
  renew(run?: string): Promise<boolean>;
  /** Fires when a claim is found to have gone to another. */
  lost: AbortSignal;
  /** Gives the claims to the run, for one that goes to the fleet. */
  bind(): Promise<void>;
  release(): Promise<void>;
}

/** Keeps `claims` claims that were taken with `token` alive. */
export function keepClaims(store: Store, token: number, claims: number): ClaimLease {
  const losing = new AbortController();
  const renew = async (run?: string): Promise<boolean> => {
    if ((await store.withRetry((db) => renewClaims(db, token, run))) < claims) losing.abort();
    return !losing.signal.aborted;
  };
  // A heartbeat that cannot be written lets the claims expire, and the fence then holds.
  const heartbeat = setInterval(() => renew().catch(() => {}), HEARTBEAT_MS).unref();
  return {
    renew,
    lost: losing.signal,
    bind: (): Promise<void> => store.withRetry((db) => bindClaims(db, token)),
    async release(): Promise<void> {
      clearInterval(heartbeat);
      await store.withRetry((db) => releaseClaims(db, token)).catch(() => {});
    },
  };
}

/** The tenure, or who holds one of the claims. */
export async function claim(store: Store, key: LoopKey, wanted: Wanted[], run?: string): Promise<ClaimLease | string> {
  const taken = await store.lockedTransaction(async (db) => {
    const live = await Promise.all(wanted.map(({ key }) => liveClaims(db, { key })));
    return conflictOf(wanted, live.flat()) ?? takeClaims(db, key, wanted, run);
  });
  return typeof taken === 'string' ? taken : keepClaims(store, taken, wanted.length);
}

/** A run that has ended holds no claim, so one that is sent on takes its claims again. */
export async function withClaims<T>(
  store: Store,
  state: RunState,
  work: (claimLease?: ClaimLease) => Promise<T>,
): Promise<T> {
  const { assignment } = state.spec;
  if (!assignment?.loop || (state.spec.fleet && !endingOf(state))) return work();
  const claimLease = await claim(
    store,
    { project: assignment.loop.project, loop: assignment.loop.name },
    assignment.loop.claims,
    state.id,
  );
  if (typeof claimLease === 'string') throw new OutsideError(`${claimLease} Try again when that has ended.`);
  return work(claimLease).finally(claimLease.release);
}
