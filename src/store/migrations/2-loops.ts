import type { ColumnDataType, Kysely } from 'kysely';

/** A type that ends in `?` may be null. */
type Columns = Record<string, ColumnDataType | `${'text' | 'double precision'}?`>;

const NAMED: Columns = { project: 'text', loop: 'text' };

const TABLES: Record<string, { columns: Columns; key: string[]; indexes?: string[][] }> = {
  loops: { columns: { ...NAMED, state: 'text', memory: 'text', quick: 'text?' }, key: ['project', 'loop'] },
  loop_runs: {
    columns: {
      ...NAMED,
      ...{ run: 'text', level: 'text', fate: 'text', cost_usd: 'double precision?', pushed: 'text?' },
      ...{ at: 'bigint', settled: 'integer', followed: 'integer' },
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
      ...{ key: 'text', kind: 'text', token: 'bigint', subject: 'text', run: 'text?', owner: 'text' },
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

export async function addLoops<Tables>({ schema }: Kysely<Tables>): Promise<void> {
  await schema.alterTable('runs').addColumn('parent', 'text').execute();
  await schema.createIndex('runs_by_parent').on('runs').columns(['parent', 'created_at']).execute();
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
