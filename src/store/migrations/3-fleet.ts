import type { ColumnDefinitionBuilder, Kysely } from 'kysely';

const needed = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function addFleet<Tables>({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .alterTable('runs')
    .addColumn('lease_until', 'bigint', (column) => column.notNull().defaultTo(0))
    .execute();
  await schema
    .createTable('workers')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('status', 'text', needed)
    .addColumn('lease_until', 'bigint', needed)
    .execute();
  await schema
    .createTable('pieces')
    .addColumn('run', 'text', needed)
    .addColumn('name', 'text', needed)
    .addColumn('start', 'bigint', needed)
    .addColumn('stop', 'bigint', needed)
    .addColumn('at', 'bigint', needed)
    .addColumn('bytes', 'text', needed)
    .addPrimaryKeyConstraint('pieces_key', ['run', 'name', 'start'])
    .execute();
}
