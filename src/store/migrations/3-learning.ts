import type { ColumnDefinitionBuilder, Kysely } from 'kysely';

const notNull = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function addLearning<Tables>({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('traces')
    .addColumn('run', 'text', (column) => column.primaryKey())
    .addColumn('changed_at', 'bigint', notNull)
    .addColumn('version', 'integer', notNull)
    .addColumn('trace', 'text', notNull)
    .execute();
  await schema
    .createTable('cases')
    .addColumn('project', 'text', notNull)
    .addColumn('suite', 'text', notNull)
    .addColumn('run', 'text', notNull)
    .addColumn('at', 'bigint', notNull)
    .addPrimaryKeyConstraint('cases_key', ['project', 'suite', 'run'])
    .execute();
  await schema
    .createTable('settled_lessons')
    .addColumn('project', 'text', notNull)
    .addColumn('lesson', 'text', notNull)
    .addColumn('at', 'bigint', notNull)
    .addPrimaryKeyConstraint('settled_lessons_key', ['project', 'lesson'])
    .execute();
}
