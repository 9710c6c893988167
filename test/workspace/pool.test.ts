import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allSlots } from '../../src/workspace/worktrees/pool.ts';
import { confinedTest } from '../support/programs.ts';
import { expectOutcome, project, until } from '../support/project.ts';

confinedTest('with the default home, worktrees have a plain path, stay apart, resume and are freed', async () => {
  const p = project();
  delete p.env.PAWL_HOME;
  const pools = path.join(p.env.HOME, 'pawl-pool');
  p.write({ '../home/.local/state/pawl/worktrees/59c57b3567/uHSOUP/index': '' });
  const agent = p.agent('if [ $CALL = 1 ]; then touch one; pwd > $NOTES/first; sleep 600; else touch two; fi');
  const first = p.start(p.goalArgs(agent, '--check', 'test -f one && test -f two'));
  const root = (await until(() => p.note('first'), 'the first turn')).trim();
  first.child.kill('SIGKILL');
  await first.done;
  expect(path.relative(pools, root)).toMatch(/^\d+\/\d+\/\d+\/tree\/repo$/);

  const [{ id }] = await p.json(['runs']);
  expectOutcome(await p.goal(agent, '--check', `! test -e ${root}`), 'already-met');
  expectOutcome(await p.json(['resume', id]), 'met');

  const home = path.join(p.env.HOME, '.local/state/pawl');
  const idle = allSlots(home).length;
  expect((await p.json(['gc'])).worktrees).toBe(idle);
  expect(fs.readdirSync(pools, { recursive: true })).toHaveLength(2);
  expect(fs.readdirSync(path.join(home, 'worktrees/59c57b3567'))).toEqual([]);
});

test('no check finds what an earlier use of its slot or the checkout has built or cached', async () => {
  const p = project({
    'node_modules/tool/index.js': '',
    'node_modules/.cache/result': '',
    '../notes/shared/result': '',
  });
  p.env.SHOP_BUILD_DIR = path.join(p.notes, 'shared');
  const results = ['$SHOP_BUILD_DIR/result', 'node_modules/.cache/result', 'node_modules/tool/.cache'];
  const check = `${results.map((file) => `test ! -e ${file}`).join(' && ')} && mkdir -p ${results.join(' ')}`;
  for (const _ of ['new slot', 'used slot'])
    expectOutcome(await p.goal(p.agent('true'), '--check', check), 'already-met');
  expect(allSlots(p.env.PAWL_HOME)).toHaveLength(1);
});

test('build output that is copied into a used slot is older than the sources', async () => {
  const p = project({ '.gitignore': 'out/\n', '.worktreeinclude': 'out/\n' });
  for (const build of ['first', 'second']) {
    p.write({ 'out/program': build });
    expectOutcome(await p.goal(p.agent('true'), '--check', 'test src/add.js -nt out/program'), 'already-met');
  }
});
