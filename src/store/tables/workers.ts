// The status that each worker reports. It is only shown to people: Temporal assigns the work.
import { sql } from 'kysely';
import { NOW } from '../db/postgres.ts';
import type { Db } from '../schema.ts';

export interface WorkerStatus {
  name: string;
  /** The agent CLIs that the worker has. `sandbox` says whether a sandbox works there. */
  agents: string[];
  sandbox: boolean;
  capacity: number;
  runs: string[];
  draining: boolean;
}

export async function announceWorker(db: Db, id: string, status: WorkerStatus, ms: number): Promise<void> {
  const row = { id, status: JSON.stringify(status), lease_until: sql<number>`${NOW} + ${ms}` };
  await db
    .insertInto('workers')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

/** Also deletes every worker whose lease has ended. */
export async function forgetWorker(db: Db, id: string): Promise<void> {
  await db
    .deleteFrom('workers')
    .where((where) => where('id', '=', id).or('lease_until', '<', NOW))
    .execute();
}

export async function liveWorkers(db: Db): Promise<WorkerStatus[]> {
  const rows = await db.selectFrom('workers').select('status').where('lease_until', '>', NOW).orderBy('id').execute();
  return rows.map(({ status }) => JSON.parse(status));
}
