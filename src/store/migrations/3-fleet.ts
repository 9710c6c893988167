import type { ColumnDefinitionBuilder, Kysely } from 'kysely';

const notNull = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function addFleet<Tables>({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .alterTable('runs')
    .addColumn('lease_until', 'bigint', (column) => column.notNull().defaultTo(0))
    .execute();
  await schema
    .createTable('workers')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('status', 'text', notNull)
    .addColumn('lease_until', 'bigint', notNull)
    .execute();
  await schema
    .createTable('pieces')
    .addColumn('run', 'text', notNull)
    .addColumn('name', 'text', notNull)
    .addColumn('start', 'bigint', notNull)
    .addColumn('stop', 'bigint', notNull)
    .addColumn('at', 'bigint', notNull)
    .addColumn('bytes', 'text', notNull)
    .addPrimaryKeyConstraint('pieces_key', ['run', 'name', 'start'])
    .execute();
}
