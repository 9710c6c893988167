import { sql } from 'kysely';
import { Store } from '../../src/store/store.ts';
import { atMost, type Figure, milliseconds } from '../figure.ts';
import { PAWL, type Project, pawlGoal, succeed, withProject } from '../project.ts';
import { interleave, median } from '../rounds.ts';

const ROUNDS = 15;

/** `pawl runs` on stores that hold copies of one real run, with its events. */
export function manyRuns(): Promise<Figure[]> {
  return withProject({ 'README.md': '' }, async (project) => {
    const [few, many] = [await filled(project, 1000), await filled(project, 100_000)];
    const timing = (home: Project) => async (): Promise<number> => (await succeed(home, ['node', PAWL, 'runs'])).ms;
    const times = await interleave(ROUNDS, { few: timing(few), many: timing(many) });
    return [
      milliseconds('pawl runs with 1,000 stored', median(times.few)),
      milliseconds('With 100,000', median(times.many)),
      atMost('The second against the first', median(times.many) / median(times.few), 2, '×'),
    ];
  });
}

async function filled(given: Project, runs: number): Promise<Project> {
  const home = `${given.env.PAWL_HOME}-${runs}`;
  const project = { ...given, env: { ...given.env, PAWL_HOME: home } };
  const { id } = await pawlGoal(project, ['--agent', 'cmd:touch mended', '--check', 'test -f mended']);
  const numbers = sql`with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${runs - 1})`;
  const store = await Store.open(home);
  await store.write(async (db) => {
    await sql`insert into runs ${numbers}
      select 'r' || n, created_at - n, repository, outcome, replace(result, ${id}, 'r' || n), null, null from numbers, runs where id = ${id}`.execute(
      db,
    );
    await sql`insert into events ${numbers} select 'r' || n, position, entry from numbers, events where run = ${id}`.execute(
      db,
    );
  });
  await store.close();
  return project;
}
