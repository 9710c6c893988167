// A cache for the forge's answers and rate limits, for records of pawl's own actions there, and for receipts of
// transactions.
import type { Db } from '../schema.ts';

export async function readCache<T>(db: Db, key: string): Promise<T | undefined> {
  const row = await db.selectFrom('memos').select('value').where('key', '=', key).executeTakeFirst();
  return row && JSON.parse(row.value);
}

export async function writeCache(db: Db, key: string, value: unknown): Promise<void> {
  const row = { key, value: JSON.stringify(value), at: Date.now() };
  await db
    .insertInto('memos')
    .values(row)
    .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
    .execute();
}

export async function clearCache(db: Db, before: number): Promise<void> {
  await db.deleteFrom('memos').where('at', '<', before).execute();
}

/**
 * Stores a transaction's receipt, and deletes the `used` ones. Returns false if an earlier try has committed this
 * receipt. If that try is still open, this waits for it.
 */
export async function leaveReceipt(db: Db, receipt: string, used: readonly string[]): Promise<boolean> {
  const keyOf = (id: string): string => `receipt ${id}`;
  const { numInsertedOrUpdatedRows } = await db
    .with('served', (query) => query.deleteFrom('memos').where('key', 'in', ['', ...used].map(keyOf)))
    .insertInto('memos')
    .values({ key: keyOf(receipt), value: 'true', at: Date.now() })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  return Boolean(numInsertedOrUpdatedRows);
}
