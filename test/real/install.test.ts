import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';

const NO_COMPILER = 'git sh bash env mkfifo grep cut sleep chmod dirname sed uname basename'.split(' ');

/** A fresh clone of the work as it stands, and a shell with no compiler on its PATH. */
function fresh() {
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  const files = listed
    .toString()
    .split('\0')
    .filter((file) => file && fs.existsSync(path.join(ROOT, file)));
  const p = project(
    {},
    { sample: Object.fromEntries(files.map((file) => [file, fs.readFileSync(path.join(ROOT, file))])) },
  );
  for (const name of NO_COMPILER) p.link(name);
  const setting = (name) => execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();
  const npm = Object.fromEntries(['registry', 'cache'].map((name) => [`npm_config_${name}`, setting(name)]));
  const env = { ...p.env, ...npm, PATH: p.bin, TMPDIR: p.notes, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
  const shell = (line) => execFileSync('bash', ['-ec', `{ ${line}; } 2>&1`], { cwd: p.repo, env, encoding: 'utf8' });
  return { p, shell };
}

const MET = /\nmet +3 tests went from red to green/;

test('from a fresh clone, the demo sets itself up, and the packed package installs with its types', () => {
  const { p, shell } = fresh();
  expect(shell('npm run demo')).toMatch(MET);
  p.write({
    '../user/package.json': '{ "type": "module" }',
    '../user/use.ts': `import { type RunResult, runGoal } from 'pawl';
      export const run: Promise<RunResult> = runGoal({ text: 'x', checks: ['true'] });
      // @ts-expect-error
      runGoal({ chekcs: [] });`,
  });
  shell('npm pack --pack-destination ../user; cd ../user; npm install --prefer-offline --ignore-scripts ./pawl-*.tgz');
  expect(shell('cd ../user; npx pawl demo')).toMatch(MET);
  expect(fs.existsSync(path.join(p.root, 'user/node_modules/pawl/schema/goal.schema.json'))).toBe(true);
  const types = `--typeRoots ${ROOT}/node_modules/@types --types node`;
  expect(
    shell(`cd ../user; ${ROOT}/node_modules/.bin/tsc --noEmit --strict --module nodenext ${types} use.ts || true`),
  ).toBe('');
});

test('it installs from a git URL', () => {
  const { p, shell } = fresh();
  shell(`cd ..; npm install --global --install-links --prefer-offline --prefix ./global git+file://${p.repo}`);
  expect(shell('../global/bin/pawl demo')).toMatch(MET);
});
