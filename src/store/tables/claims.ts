// Claims. Call `takeClaims` in the transaction that read the live claims, so that no other process can take one in
// between.

import { sql } from 'kysely';
import { CLAIM_MS, type Claim, type ClaimRequest } from '../../core/loops/admission.ts';
import { isAlive, type ProcessIdentity, thisProcess } from '../../process/cleanup/owner.ts';
import { isShared } from '../db/postgres.ts';
import type { Db } from '../schema.ts';
import type { LoopKey } from './loop-runs.ts';

/** The owner of a claim that lasts as long as its run. */
const RUN = 'its run';

/**
 * The claims of these kinds, or with this key, that are still valid. A claim is valid until it expires or its process
 * dies. This process's own claims are always valid: after the machine has slept, their next heartbeat comes at once.
 */
export async function liveClaims(db: Db, which: Claim['kind'][] | { key: string }): Promise<Claim[]> {
  const all = db.selectFrom('claims').selectAll();
  const query = Array.isArray(which) ? all.where('kind', 'in', which) : all.where('key', '=', which.key);
  const rows = await query.execute();
  const self = JSON.stringify(thisProcess());
  const others = [...new Set(rows.map(({ owner }) => owner))].filter((owner) => owner !== self && owner !== RUN);
  // In a shared store the process may be on another machine, so only its heartbeat shows whether it is alive.
  const alive = others.filter((owner) => isShared(db) || isAlive(JSON.parse(owner) as ProcessIdentity));
  const boundRuns = rows.flatMap(({ owner, run }) => (owner === RUN && run ? [run] : []));
  const unfinished = await filterUnfinished(db, boundRuns);
  return rows
    .filter(({ owner, run, expires_at }) => {
      if (owner === RUN) return run !== null && unfinished.includes(run);
      return owner === self || (alive.includes(owner) && expires_at > Date.now());
    })
    .map(({ owner, expires_at, run, kind, ...rest }) => ({
      ...rest,
      kind: kind as Claim['kind'],
      run: run ?? undefined,
      expiresAt: expires_at,
      ...(owner === RUN && { bound: true }),
    }));
}

async function filterUnfinished(db: Db, runs: readonly string[]): Promise<string[]> {
  if (runs.length === 0) return [];
  const rows = await db.selectFrom('runs').select('id').where('id', 'in', runs).where('outcome', 'is', null).execute();
  return rows.map(({ id }) => id);
}

/** Takes the claims, replacing any earlier holder, and returns their token. */
export async function takeClaims(db: Db, key: LoopKey, wanted: readonly ClaimRequest[], run?: string): Promise<number> {
  const { value: token } = await db
    .insertInto('switches')
    .values({ name: 'fence', value: 1, at: 0 })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value: sql`switches.value + 1` }))
    .returning('value')
    .executeTakeFirstOrThrow();
  const holder = { token, run: run ?? null, owner: JSON.stringify(thisProcess()), expires_at: Date.now() + CLAIM_MS };
  for (const claim of wanted) {
    const row = { ...key, ...claim, ...holder };
    await db
      .insertInto('claims')
      .values(row)
      .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
      .execute();
  }
  return token;
}

/** The heartbeat. Returns how many claims still have this token. */
export async function renewClaims(db: Db, token: number, run?: string): Promise<number> {
  const change = { expires_at: Date.now() + CLAIM_MS, ...(run && { run }) };
  const { numUpdatedRows } = await db.updateTable('claims').set(change).where('token', '=', token).executeTakeFirst();
  return Number(numUpdatedRows);
}

/** Makes the claims with this token last until their run has ended, even if this process dies. */
export async function bindClaims(db: Db, token: number): Promise<void> {
  await db.updateTable('claims').set({ owner: RUN }).where('token', '=', token).execute();
}

export async function releaseClaims(db: Db, token: number): Promise<void> {
  await db.deleteFrom('claims').where('token', '=', token).where('owner', '!=', RUN).execute();
}

export async function releaseClaimsOf(db: Db, run: string): Promise<void> {
  await db.deleteFrom('claims').where('run', '=', run).where('owner', '=', RUN).execute();
}
