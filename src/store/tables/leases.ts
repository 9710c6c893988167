// Who drives a run. On one machine, the system says whether the driver's process is alive. In a shared store, the
// driver holds a lease.
import { type AliasedRawBuilder, type RawBuilder, sql } from 'kysely';
import { OutsideError } from '../../core/shared/errors.ts';
import { isAlive, type ProcessIdentity, pidNamespaceId } from '../../process/cleanup/owner.ts';
import { isShared, NOW } from '../db/postgres.ts';
import type { Db } from '../schema.ts';

/** After a restart of the server, every owner gets this long to renew. */
const GRACE = sql`pg_postmaster_start_time() > clock_timestamp() - interval '5 seconds'`;

/** The process that drives a run, and the mark on everything that it starts. */
export interface Driver extends ProcessIdentity {
  mark: string;
  /**
   * In a shared store: the machine and process namespace in which the pid is valid. `home` is the driver's PAWL_HOME.
   */
  space?: string;
  home?: string;
}

/** Thrown when a process writes to a run that another process has taken. */
export class Fenced extends OutsideError {
  constructor(run: string) {
    super(`Run ${run} has gone to another process, so this one does nothing more.`);
  }
}

export function ownerText({ held: _, ...driver }: Driver): string {
  return JSON.stringify(driver);
}

/** Selects whether the driver's lease is still valid, as the column `held`. The value is null in SQLite. */
export function heldColumn(db: Db): AliasedRawBuilder<boolean | null, 'held'> {
  return sql<boolean | null>`${isShared(db) ? sql`(lease_until > ${NOW} or ${GRACE})` : sql`null`}`.as('held');
}

export function parseDriver({ owner, held }: { owner: string | null; held: boolean | null }): Driver | undefined {
  const driver: Driver | undefined = owner ? JSON.parse(owner) : undefined;
  if (!driver || held === null) return driver;
  // A driver that has died on this machine loses the run at once, without waiting for its lease to end.
  return { ...driver, held: held && (driver.space !== pidNamespaceId() || isAlive(driver)) };
}

/** A condition on a run's row: `driver` has died on this machine, or its lease has ended and was not renewed. */
export function leaseExpired(db: Db, driver: Driver): RawBuilder<boolean> {
  const dead = driver.space === pidNamespaceId() && !isAlive({ ...driver, held: undefined });
  return !isShared(db) || dead ? sql`true` : sql`lease_until <= ${NOW}`;
}

export function leaseFor(db: Db, ms: number): { lease_until: number | ReturnType<typeof sql<number>> } {
  return { lease_until: isShared(db) ? sql<number>`${NOW} + ${ms}` : 0 };
}

/** `owned` has the `owner` column's value by run id. Returns the runs that still have that owner. */
export async function renewLeases(db: Db, owned: ReadonlyMap<string, string>, ms: number): Promise<string[]> {
  if (owned.size === 0) return [];
  const update = db.updateTable('runs').set(leaseFor(db, ms));
  const renewed = await update
    .where('id', 'in', [...owned.keys()])
    .where('owner', 'in', [...owned.values()])
    .returning('id')
    .execute();
  return renewed.map(({ id }) => id);
}
