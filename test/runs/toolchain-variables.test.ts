import { expect, test } from 'vitest';
import { loopProject } from '../support/loops.ts';

const FOLDERS = ['JAVA_HOME', 'CARGO_HOME', 'RUSTUP_HOME', 'VOLTA_HOME', 'ASDF_DATA_DIR', 'PYENV_ROOT', 'CONDA_PREFIX'];
const SETTINGS = {
  GOPROXY: 'https://go.example.invalid,direct',
  GOPRIVATE: 'example.invalid/shop/*',
  npm_config_registry: 'https://npm.example.invalid/',
  PIP_INDEX_URL: 'https://pip.example.invalid/simple',
  CI: 'true',
};

test('the checks of a goal and of a loop get the toolchains’ variables, and can read their folders', async () => {
  const p = loopProject();
  const folders = Object.fromEntries(FOLDERS.map((name) => [name, `${p.env.HOME}/${name}`]));
  p.write(Object.fromEntries(FOLDERS.map((name) => [`../home/${name}/tool`, ''])));
  Object.assign(p.env, folders, SETTINGS, { PIP_INDEX_URL: 'https://me:made-up@pip.example.invalid/simple' });
  const tools = FOLDERS.map((name) => `$${name}/tool`).join(' ');
  const check = (note) => `ls ${tools} && env > ${p.notes}/${note}`;

  await p.goal(p.agent('true'), '--check', check('goal'));
  p.origin();
  const source = p.source({ id: '1', title: 'Fix', branch: 'main' });
  p.loop('sweep', p.fixer(p.agent('true'), source, { checks: [check('loop')] }));
  await p.fire('sweep');

  const wanted = Object.entries({ ...folders, ...SETTINGS }).map(([name, value]) => `${name}=${value}`);
  for (const note of ['goal', 'loop']) expect(p.note(note).split('\n'), note).toEqual(expect.arrayContaining(wanted));
});
