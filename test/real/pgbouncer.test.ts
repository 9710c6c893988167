// The store behind a real PgBouncer, with no setting made for pawl.
import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Server, startPgBouncer, startPostgres } from '../../scripts/fleet/servers.ts';
import { Store } from '../../src/store/store.ts';
import { expectOutcome, project, tempFolder } from '../support/project.ts';

// In transaction mode, the clients have more connections than the server does.
describe.each([
  ['session', 20],
  ['transaction', 2],
] as const)('in %s mode', (mode, size) => {
  let postgres: Server;
  let pool: Server;
  beforeAll(async () => {
    postgres = await startPostgres();
    pool = await startPgBouncer(postgres, mode, size);
  }, 120_000);
  afterAll(async () => {
    await pool?.close();
    await postgres?.close();
  });

  test('two goals at once create the tables, and are met', async () => {
    const p = project();
    p.env.PAWL_DATABASE_URL = pool.address;
    const runs = await Promise.all([1, 2].map(() => p.quick(p.agent('fix add mul neg'))));
    for (const run of runs) expectOutcome(run, 'met');
    expect(await p.json(['runs'])).toHaveLength(2);
  });

  test('a frozen client loses its lock, and its limit reaches no other client', async () => {
    const store = await Store.open(tempFolder(), pool.address);
    onTestFinished(() => store.close());
    let other: Promise<string> | undefined;
    await store.lockedTransaction(async (db) => {
      // This waits for a transaction that needs the same lock. It goes on only if the server ends the first try.
      other ??= store.lockedTransaction(async () => 'had the lock');
      await other;
      await sql`select 1`.execute(db);
    });
    expect(await other).toBe('had the lock');
    const shown = await store.once((db) => sql`show idle_in_transaction_session_timeout`.execute(db));
    expect(shown.rows).toEqual([{ idle_in_transaction_session_timeout: '0' }]);
  });
});
