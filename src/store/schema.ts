import type { Kysely } from 'kysely';
import { OutsideError } from '../core/shared/errors.ts';
import { addLoops } from './migrations/2-loops.ts';
import { addFleet } from './migrations/3-fleet.ts';
import { addLearning } from './migrations/3-learning.ts';

export interface Tables {
  format: { version: number };
  /** The journals, which are the source of truth about runs. `entry` is JSON. */
  events: { run: string; position: number; entry: string };
  /**
   * One row for each run, updated with its events so that lists need not read journals. `result` and `owner` are JSON.
   */
  runs: {
    id: string;
    created_at: number;
    repository: string;
    outcome: string | null;
    result: string;
    owner: string | null;
    parent: string | null;
    changed_at: number;
    /** JSON. Null for a run that has not changed since format 1. */
    card: string | null;
    words: string;
    /** In a shared store: when the lease of `owner` ends, by the server's clock. */
    lease_until: number;
  };
  /** Rate limits, shared by every run on an account. */
  limits: { account: string; until: number; message: string };

  /** A `project` is a repository's shared git folder. `state` is JSON, and so is `quick`, a loop that has no file. */
  loops: LoopColumns & { state: string; memory: string; quick: string | null };
  /**
   * Each run of a loop, updated with its events. `fate` is its status. `settled` is 1 once the loop has recorded the
   * result.
   */
  loop_runs: LoopColumns & {
    run: string;
    level: string;
    fate: string;
    cost_usd: number | null;
    pushed: string | null;
    at: number;
    settled: number;
    followed: number;
  };
  attempts: LoopColumns & { item: string; revision: string; run: string; matter: string | null };
  /** What a loop used in a day, updated with the events of its runs. */
  ledger: LoopColumns & { day: string; tokens: number; cost_usd: number; runs: number };
  /** `owner` is JSON. */
  claims: LoopColumns & {
    key: string;
    kind: string;
    token: number;
    subject: string;
    run: string | null;
    owner: string;
    expires_at: number;
  };
  /** Reasons to fire. A handled delivery keeps its row, without `item`, so that a repeat of it is recognised. */
  triggers: LoopColumns & {
    id: string;
    kind: string;
    item: string | null;
    at: number;
    retry_at: number;
    handled: number;
  };
  /** A loop's latest skips, missed slots and errors. A note replaces an earlier note with the same `topic`. */
  loop_notes: LoopColumns & { topic: string; kind: string; item: string | null; text: string; at: number };
  /** Notices to send, and those that were sent. `letter` is JSON. */
  notices: LoopColumns & { key: string; letter: string; status: string; tries: number; at: number };
  /** The cache. It also holds pawl's own logins and actions on a forge, and idempotency keys. `value` is JSON. */
  memos: { key: string; value: string; at: number };
  /** `fence` is the last claim's token, and `paused` is 1 while every loop is paused. */
  switches: { name: string; value: number; at: number };

  /**
   * Run summaries. `trace` is JSON, made when the run's row had this `changed_at`. A lost row is rebuilt from the
   * journal.
   */
  traces: { run: string; changed_at: number; version: number; trace: string };
  /** `status` is JSON. */
  workers: { id: string; status: string; lease_until: number };
  /** The files of runs in a shared store, in chunks. `bytes` is base64. */
  pieces: { run: string; name: string; start: number; stop: number; at: number; bytes: string };
  /** The runs that are saved as cases. `suite` is the name of the set. */
  cases: { project: string; suite: string; run: string; at: number };
  /** The proposed lessons that a person has accepted or dismissed. */
  settled_lessons: { project: string; lesson: string; at: number };
}

interface LoopColumns {
  project: string;
  loop: string;
}

export type Db = Kysely<Tables>;

type Migration = (db: Kysely<Tables>) => Promise<void>;

/** Migration n takes a store from format n to n + 1. A released migration is never edited. */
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
  addLoops,
  async (db): Promise<void> => {
    await addLearning(db);
    await addFleet(db);
  },
  // Format 4 has the same tables, and new events. An earlier pawl would skip those, and so misread a run.
  async (): Promise<void> => {},
];

const FORMAT = MIGRATIONS.length;

/** Brings a store up to date in one transaction, so that neither a crash nor a second process sees it half migrated. */
export async function migrate(db: Db, excludeWriters: (db: Db) => Promise<void>): Promise<void> {
  if ((await readFormat(db).catch(() => 0)) === FORMAT) return;
  await db.transaction().execute(async (transaction) => {
    await excludeWriters(transaction);
    await transaction.schema
      .createTable('format')
      .ifNotExists()
      .addColumn('version', 'integer', (column) => column.notNull())
      .execute();
    for (const migration of MIGRATIONS.slice(await readFormat(transaction))) await migration(transaction);
    await transaction.deleteFrom('format').execute();
    await transaction.insertInto('format').values({ version: FORMAT }).execute();
  });
}

async function readFormat(db: Kysely<Tables>): Promise<number> {
  const version = (await db.selectFrom('format').select('version').executeTakeFirst())?.version ?? 0;
  if (version > FORMAT) {
    throw new OutsideError(
      `The store has format ${version}, and this pawl knows formats up to ${FORMAT}. Upgrade pawl.`,
    );
  }
  return version;
}

/** A landing's `parent` column, which keeps it out of the lists of runs. No run has this id, since ids have no vowels. */
export const LANDINGS = 'landings';
