import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { project, until } from '../support/project.ts';

test('pawl demo --board fills every lane, and ends on Ctrl-C', async () => {
  const p = project();
  const demo = p.start(['demo', '--board', '--json'], { env: { TMPDIR: p.notes } });
  const { url, token } = JSON.parse(await until(() => demo.out.stdout.includes('\n') && demo.out.stdout, 'the demo'));
  const sizes = async () => {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const { lanes } = await (await fetch(`${url}/api/board`, { headers: { authorization: `Bearer ${token}` } })).json();
    return Object.values(lanes)
      .map(({ length }) => length)
      .join();
  };
  await until(async () => (await sizes()) === '1,2,4,2,1', 'every lane', 130_000);
  const ask = async (route) =>
    (await fetch(`${url}/api/${route}`, { headers: { authorization: `Bearer ${token}` } })).json();
  const [{ command }, { lanes }] = await Promise.all([ask('session'), ask('board')]);
  expect(execSync(`${command} apply ${lanes.ready[0].id}`, { cwd: p.repo, env: p.env, encoding: 'utf8' })).toContain(
    'Applied',
  );
  demo.child.kill('SIGINT');
  expect(await demo.done).toMatchObject({ code: 0, stderr: '' });
  expect(await p.json(['runs'])).toEqual([]);
});
