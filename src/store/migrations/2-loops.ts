import { type ColumnDataType, type Kysely, sql } from 'kysely';

/** A type that ends in `?` may be null. */
type Columns = Record<string, ColumnDataType | `${'text' | 'double precision'}?`>;

const NAMED: Columns = { project: 'text', loop: 'text' };

const TABLES: Record<string, { columns: Columns; key: string[]; indexes?: string[][] }> = {
  loops: { columns: { ...NAMED, state: 'text', memory: 'text', quick: 'text?' }, key: ['project', 'loop'] },
  loop_runs: {
    columns: {
      ...NAMED,
      run: 'text',
      level: 'text',
      fate: 'text',
      cost_usd: 'double precision?',
      pushed: 'text?',
      at: 'bigint',
      settled: 'integer',
      followed: 'integer',
    },
    key: ['run'],
    indexes: [
      ['project', 'loop', 'at'],
      ['project', 'fate'],
      ['project', 'settled'],
      ['project', 'followed'],
    ],
  },
  attempts: {
    columns: { ...NAMED, item: 'text', revision: 'text', run: 'text', matter: 'text?' },
    key: ['project', 'loop', 'item', 'run'],
    indexes: [['project', 'matter']],
  },
  ledger: {
    columns: { ...NAMED, day: 'text', tokens: 'bigint', cost_usd: 'double precision', runs: 'integer' },
    key: ['project', 'day', 'loop'],
  },
  claims: {
    columns: {
      ...NAMED,
      key: 'text',
      kind: 'text',
      token: 'bigint',
      subject: 'text',
      run: 'text?',
      owner: 'text',
      expires_at: 'bigint',
    },
    key: ['key'],
    indexes: [['token'], ['kind']],
  },
  triggers: {
    columns: {
      ...NAMED,
      id: 'text',
      kind: 'text',
      item: 'text?',
      at: 'bigint',
      retry_at: 'bigint',
      handled: 'integer',
    },
    key: ['project', 'loop', 'id'],
    indexes: [['project', 'handled', 'loop', 'at', 'retry_at']],
  },
  loop_notes: {
    columns: { ...NAMED, topic: 'text', kind: 'text', item: 'text?', text: 'text', at: 'bigint' },
    key: ['project', 'loop', 'topic'],
  },
  notices: {
    columns: { ...NAMED, key: 'text', letter: 'text', status: 'text', tries: 'integer', at: 'bigint' },
    key: ['project', 'key'],
    indexes: [['project', 'status']],
  },
  memos: { columns: { key: 'text', value: 'text', at: 'bigint' }, key: ['key'] },
  switches: { columns: { name: 'text', value: 'bigint', at: 'bigint' }, key: ['name'] },
};

const RUN_INDEXES = [
  ['parent', 'created_at'],
  ['parent', 'changed_at'],
  ['outcome', 'parent', 'changed_at'],
  ['changed_at'],
];

async function widenRuns<Tables>(db: Kysely<Tables>): Promise<void> {
  const runs = db.schema.alterTable('runs');
  await runs.addColumn('parent', 'text').execute();
  await runs.addColumn('card', 'text').execute();
  await runs.addColumn('words', 'text', (column) => column.notNull().defaultTo('')).execute();
  await runs.addColumn('changed_at', 'bigint', (column) => column.notNull().defaultTo(0)).execute();
  for (const { result } of (await sql<{ result: string }>`select result from runs`.execute(db)).rows) {
    const { id, goal, agent, branch, updatedAt } = JSON.parse(result);
    const words = [id, goal, agent, branch].join(' ').toLowerCase();
    await sql`update runs set words = ${words}, changed_at = ${Date.parse(updatedAt)} where id = ${id}`.execute(db);
  }
  for (const index of RUN_INDEXES)
    await db.schema
      .createIndex(`runs_by_${index.join('_')}`)
      .on('runs')
      .columns(index)
      .execute();
}

export async function addLoops<Tables>(db: Kysely<Tables>): Promise<void> {
  const { schema } = db;
  await widenRuns(db);
  for (const [name, { columns, key, indexes = [] }] of Object.entries(TABLES)) {
    let table = schema.createTable(name).addPrimaryKeyConstraint(`${name}_key`, key as never[]);
    for (const [column, type] of Object.entries(columns)) {
      table = table.addColumn(column, type.replace('?', '') as ColumnDataType, (built) =>
        type.endsWith('?') ? built : built.notNull(),
      );
    }
    await table.execute();
    for (const index of indexes)
      await schema
        .createIndex(`${name}_by_${index.join('_')}`)
        .on(name)
        .columns(index)
        .execute();
  }
}
