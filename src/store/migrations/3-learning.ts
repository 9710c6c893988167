import type { ColumnDefinitionBuilder, Kysely } from 'kysely';

const needed = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function addLearning<Tables>({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('traces')
    .addColumn('run', 'text', (column) => column.primaryKey())
    .addColumn('changed_at', 'bigint', needed)
    .addColumn('version', 'integer', needed)
    .addColumn('trace', 'text', needed)
    .execute();
  await schema
    .createTable('cases')
    .addColumn('project', 'text', needed)
    .addColumn('suite', 'text', needed)
    .addColumn('run', 'text', needed)
    .addColumn('at', 'bigint', needed)
    .addPrimaryKeyConstraint('cases_key', ['project', 'suite', 'run'])
    .execute();
  await schema
    .createTable('settled_lessons')
    .addColumn('project', 'text', needed)
    .addColumn('lesson', 'text', needed)
    .addColumn('at', 'bigint', needed)
    .addPrimaryKeyConstraint('settled_lessons_key', ['project', 'lesson'])
    .execute();
}
