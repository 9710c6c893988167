import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { expectOutcome, project, QUICK, ROOT } from '../support/project.ts';

const FLEET = { PAWL_TEMPORAL_ADDRESS: '127.0.0.1:1', PAWL_DATABASE_URL: 'postgres://127.0.0.1:1/pawl' };

test('without the fleet’s packages a goal works, and the fleet says how to get them', async () => {
  const p = project();
  const installed = path.join(p.root, 'pawl');
  const packages = ['@photostructure/sqlite', 'node-gyp-build', 'web-tree-sitter'].map(
    (name) => `node_modules/${name}`,
  );
  for (const name of ['dist', 'package.json', ...packages])
    fs.cpSync(path.join(ROOT, name), path.join(installed, name), { recursive: true });
  const wrap = ['sh', '-c', `shift 2; exec node '${installed}/dist/pawl.cjs' "$@"`, 'sh'];
  expectOutcome(await p.json(p.goalArgs(p.agent('fix add mul neg'), '--check', QUICK), { wrap }), 'met');
  for (const command of ['worker', 'fleet', 'runs'])
    expect(await p.pawl([command], { wrap, env: FLEET })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('npm install --global pg @temporalio/client @temporalio/worker'),
    });
});

test.each([
  [['--fleet'], {}, /needs PAWL_TEMPORAL_ADDRESS and PAWL_DATABASE_URL/],
  [['--fleet'], FLEET, /git remote add origin/],
  [['--send-uncommitted'], {}, /goes with --fleet/],
])('a goal with %j is refused before anything is written', async (flags, env, message) => {
  const p = project();
  expect(await p.pawl(p.goalArgs(p.agent(''), ...flags), { env })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
  expect(await p.json(['runs'])).toEqual([]);
});
