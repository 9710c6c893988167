// People's decisions about past runs: which runs are cases, and which proposed lessons were accepted or dismissed.
import type { Db } from '../schema.ts';

export interface SavedCase {
  set: string;
  run: string;
}

export async function addCase(db: Db, project: string, { set, run }: SavedCase): Promise<void> {
  await db
    .insertInto('cases')
    .values({ project, suite: set, run, at: Date.now() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Returns false if there was no such case. */
export async function removeCase(db: Db, project: string, { set, run }: SavedCase): Promise<boolean> {
  const query = db.deleteFrom('cases').where((where) => where.and({ project, suite: set, run }));
  return (await query.executeTakeFirst()).numDeletedRows > 0;
}

/** Sorted by set, and then by the time of saving. */
export function savedCases(db: Db, project: string): Promise<SavedCase[]> {
  const query = db.selectFrom('cases').select(['suite as set', 'run']).where('project', '=', project);
  return query.orderBy('suite').orderBy('at').orderBy('run').execute();
}

export async function settleLesson(db: Db, project: string, lesson: string): Promise<void> {
  await db
    .insertInto('settled_lessons')
    .values({ project, lesson, at: Date.now() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function settledLessons(db: Db, project: string): Promise<Set<string>> {
  const rows = await db.selectFrom('settled_lessons').select('lesson').where('project', '=', project).execute();
  return new Set(rows.map(({ lesson }) => lesson));
}
