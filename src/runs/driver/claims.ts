// Takes a loop's claims, keeps them alive with a heartbeat, and gives them back.

import { endingOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { type ClaimRequest, findClaimConflict } from '../../core/loops/admission.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import type { Store } from '../../store/store.ts';
import { bindClaims, liveClaims, releaseClaims, renewClaims, takeClaims } from '../../store/tables/claims.ts';
import type { LoopKey } from '../../store/tables/loop-runs.ts';

const HEARTBEAT_MS = 5000;

export interface ClaimLease {
  /** Extends the claims. Returns false if one of them has gone to another holder. */
  renew(run?: string): Promise<boolean>;
  /** Fires when a claim is found to have gone to another holder. */
  lost: AbortSignal;
  /** Gives the claims to a run that goes to the fleet. They then last until the run has ended. */
  bind(): Promise<void>;
  release(): Promise<void>;
}

/** Keeps the claims that were taken with `token` alive. `claims` is how many there are. */
export function keepClaims(store: Store, token: number, claims: number): ClaimLease {
  const losing = new AbortController();
  const renew = async (run?: string): Promise<boolean> => {
    if ((await store.withRetry((db) => renewClaims(db, token, run))) < claims) losing.abort();
    return !losing.signal.aborted;
  };
  // If the heartbeat cannot be written, the claims expire. The check before each action then stops the run.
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

/** Takes the claims, or says who holds one of them. */
export async function claim(
  store: Store,
  key: LoopKey,
  wanted: ClaimRequest[],
  run?: string,
): Promise<ClaimLease | { error: string }> {
  const taken = await store.lockedTransaction(async (db) => {
    const live = await Promise.all(wanted.map(({ key }) => liveClaims(db, { key })));
    return findClaimConflict(wanted, live.flat()) ?? takeClaims(db, key, wanted, run);
  });
  return typeof taken === 'string' ? { error: taken } : keepClaims(store, taken, wanted.length);
}

/** A run that has ended holds no claims, so it takes them again when it is resumed or approved. */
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
  if ('error' in claimLease) throw new OutsideError(`${claimLease.error} Try again when that has ended.`);
  return work(claimLease).finally(claimLease.release);
}
