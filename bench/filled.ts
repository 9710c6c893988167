import { sql } from 'kysely';
import { Store } from '../src/store/store.ts';
import { type Project, pawlGoal } from './project.ts';

/** A placeholder in a run's events. Each copy of the run gets its own number there. */
export const NUMBERED = 'case_n';
const MET = ['--agent', 'cmd:touch fixed', '--check', 'test -f fixed'];

/** Gives the project a new home, whose store holds copies of one real run and its events. `id` is the real run's. */
export async function fillStore(given: Project, runs: number, goal = MET): Promise<Project & { id: string }> {
  const home = `${given.env.PAWL_HOME}-${runs}`;
  const project = { ...given, env: { ...given.env, PAWL_HOME: home } };
  const { id } = await pawlGoal(project, goal);
  const numbers = sql`with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${runs - 1})`;
  const store = await Store.open(home);
  await store.lockedTransaction(async (db) => {
    await sql`insert into runs (id, created_at, changed_at, repository, outcome, result, card, words) ${numbers}
      select 'r' || n, created_at - n * 60000, changed_at - n * 60000, repository, outcome,
        replace(result, ${id}, 'r' || n), replace(card, ${id}, 'r' || n), replace(words, ${id}, 'r' || n)
      from numbers, runs where id = ${id}`.execute(db);
    await sql`insert into events ${numbers} select 'r' || n, position,
      replace(entry, ${NUMBERED}, 'case_' || n) from numbers, events where run = ${id}`.execute(db);
  });
  await store.close();
  return { ...project, id };
}
