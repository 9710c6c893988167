// Goals whose service is a real PostgreSQL.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { programPath } from '../../scripts/tools/path.ts';
import { isPortFree } from '../../src/process/port.ts';
import { expectOutcome, project, until } from '../support/project.ts';

/** PostgreSQL refuses to run as root, so pawl itself runs as another user. */
const AS_ROOT = process.getuid?.() === 0;
const wrap = AS_ROOT ? [programPath('setpriv'), '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
const INITDB = 'initdb -D .data -U app --no-sync';
const DB = {
  name: 'db',
  run: "postgres -D .data -p $PORT -k ''",
  ready: 'pg_isready',
  setup: 'psql -v ON_ERROR_STOP=1 -f schema.sql',
  env: { PGHOST: 'localhost', PGPORT: '$PORT', PGUSER: 'app', PGDATABASE: 'postgres' },
};
const SHOP = {
  'schema.sql': 'create table orders (id int);\n',
  'orders.test.js': `const sql = (text) => require('node:child_process').execFileSync('psql', ['-qAtc', text], { encoding: 'utf8' });
require('node:test')('an order has a total', () => {
  sql('insert into orders (id, total) values (1, 5)');
  require('node:assert').strictEqual(sql('select sum(total) from orders'), '5\\n');
});
`,
};
const FIX = "echo 'create table orders (id int, total int);' > schema.sql";

function shop(config, files = {}) {
  const p = project({ ...files, '.pawl/config.yaml': JSON.stringify(config) }, { sample: SHOP });
  p.env.PATH += `:${path.dirname(fs.realpathSync(programPath('postgres')))}`;
  const goalArgs = (agent, ...flags) => {
    if (AS_ROOT) execFileSync('chown', ['-hR', '65534:65534', p.root]);
    return p.goalArgs(agent, ...flags);
  };
  return { ...p, goalArgs, goal: (agent, ...flags) => p.json(goalArgs(agent, ...flags), { wrap }) };
}

test('two runs at once each have a database of their own, and the proof gets a fresh one', async () => {
  const p = shop({ services: { ...DB, run: `${INITDB} && ${DB.run}` } });
  const agentOf = (name, other) =>
    p.agent(`psql -qc "insert into orders values (7)" && echo $PGPORT > $NOTES/${name}
until test -s $NOTES/${other}; do sleep 0.1; done
psql -Atc 'select count(*) from orders' > $NOTES/${name}-rows; ${FIX}`);
  const agents = [agentOf('a', 'b'), agentOf('b', 'a')];
  const runs = await Promise.all(agents.map((agent) => p.goal(agent, '--max-turns', '1')));
  for (const run of runs) {
    expectOutcome(run, 'met');
    expect(run.files).toEqual(['schema.sql']);
  }
  expect([p.note('a-rows'), p.note('b-rows')]).toEqual(['1\n', '1\n']);
  expect(p.note('a')).not.toBe(p.note('b'));
  for (const name of ['a', 'b']) expect(await isPortFree(Number(p.note(name)))).toBe(true);
});

test('a database ends when its run is stopped, and is fresh after a resume', async () => {
  const p = shop({ setup: INITDB, services: DB });
  const agent = p.agent(`psql -qc 'create table mine ()' || exit
if [ $CALL = 1 ]; then echo $PGPORT > $NOTES/port; sleep 600; else ${FIX}; fi`);
  const { done } = p.start(p.goalArgs(agent), { wrap });
  const port = Number(await until(() => p.note('port'), 'the turn', 120_000));
  const [{ id }] = await p.json(['runs'], { wrap });
  await Promise.all([p.json(['stop', id], { wrap }), done]);
  expect(await isPortFree(port)).toBe(true);
  expect(await p.json(['resume', id], { wrap })).toMatchObject({ outcome: 'met', files: ['schema.sql'] });
});

test.each([
  ['--unconfined', { '.gitignore': '.data/\n' }],
  ['--offline-checks', {}],
])('with %s, a database that set-up made is put back for each use', async (flag, files) => {
  const p = shop({ setup: INITDB, services: DB }, files);
  const agent = p.agent(
    `psql -qc 'alter table orders add total int' && if grep -q later schema.sql; then ${FIX}; else echo '-- later' >> schema.sql; fi`,
  );
  const verifier = p.agent(`test "$(psql -Atc 'select count(total) from orders')" = 0 && approve`);
  const run = await p.goal(agent, '--verifier', verifier.spec, '--max-turns', '2', flag);
  expectOutcome(run, 'met');
  expect(run).toMatchObject({ turns: 2, files: ['schema.sql'], warnings: [] });
});
