import type { Kysely } from 'kysely';
import { OutsideError } from '../core/errors.ts';

export interface Tables {
  format: { version: number };
  /** The journal, and the only truth. `entry` is JSON. */
  events: { run: string; position: number; entry: string };
  /** One row for each run, kept in step with its events so that lists need no folding. `result` and `owner` are JSON. */
  runs: {
    id: string;
    created_at: number;
    repository: string;
    outcome: string | null;
    result: string;
    owner: string | null;
  };
  /** Rate limits, shared by every run on an account. */
  limits: { account: string; until: number; message: string };
}

type Migration = (db: Kysely<Tables>) => Promise<void>;

/** Migration n takes a store from format n to n + 1. Released ones are never edited. */
const MIGRATIONS: readonly Migration[] = [
  async ({ schema }): Promise<void> => {
    await schema
      .createTable('runs')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('repository', 'text', (column) => column.notNull())
      .addColumn('outcome', 'text')
      .addColumn('result', 'text', (column) => column.notNull())
      .addColumn('owner', 'text')
      .execute();
    await schema.createIndex('runs_by_age').on('runs').column('created_at').execute();
    await schema.createIndex('runs_by_repository').on('runs').columns(['repository', 'created_at']).execute();
    await schema
      .createTable('events')
      .addColumn('run', 'text', (column) => column.notNull())
      .addColumn('position', 'integer', (column) => column.notNull())
      .addColumn('entry', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('events_key', ['run', 'position'])
      .execute();
    await schema
      .createTable('limits')
      .addColumn('account', 'text', (column) => column.primaryKey())
      .addColumn('until', 'bigint', (column) => column.notNull())
      .addColumn('message', 'text', (column) => column.notNull())
      .execute();
  },
];

export const FORMAT = MIGRATIONS.length;

/** Brings a store up to date in one transaction, so that a crash or a second process finds it before or after. */
export async function migrate(db: Kysely<Tables>): Promise<void> {
  await db.schema
    .createTable('format')
    .ifNotExists()
    .addColumn('version', 'integer', (column) => column.notNull())
    .execute();
  if ((await formatOf(db)) === FORMAT) return;
  await db.transaction().execute(async (transaction) => {
    for (const migration of MIGRATIONS.slice(await formatOf(transaction))) await migration(transaction);
    await transaction.deleteFrom('format').execute();
    await transaction.insertInto('format').values({ version: FORMAT }).execute();
  });
}

async function formatOf(db: Kysely<Tables>): Promise<number> {
  const version = (await db.selectFrom('format').select('version').executeTakeFirst())?.version ?? 0;
  if (version > FORMAT) {
    throw new OutsideError(
      `The store has format ${version}, and this pawl knows formats up to ${FORMAT}. Upgrade pawl.`,
    );
  }
  return version;
}
