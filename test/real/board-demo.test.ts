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
  await until(async () => (await sizes()) === '1,2,4,3', 'every lane', 130_000);
  demo.child.kill('SIGINT');
  expect(await demo.done).toMatchObject({ code: 0, stderr: '' });
  expect(await p.json(['runs'])).toEqual([]);
});
