// A check that is red only because of the way pawl runs it costs no turn.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { confinedTest, testWith } from '../support/programs.ts';
import { fixed, project } from '../support/project.ts';

const small = (files = {}) => project(files, { sample: { 'README.md': 'sample\n' } });
const testOf = (actual) => `require('node:test')('client', () => require('node:assert').equal(${actual}, 2));\n`;

async function expectCause(p, check, remedy) {
  const agent = p.agent('touch done');
  const run = await p.goal(agent, '--check', check);
  expect(run).toMatchObject({ outcome: 'check-broken', reason: expect.stringContaining(remedy) });
  expect(agent.calls()).toBe(0);
  return run;
}

test('of the ignored files, the one that a test needs is named, although another test is red too', async () => {
  const p = project({
    ...fixed('mul', 'neg'),
    '.gitignore': 'gen/\nnotes.txt\n',
    'package.json': '{ "scripts": { "generate": "true" } }',
    'gen/client.js': 'module.exports = 2;\n',
    'notes.txt': 'mine\n',
    'test/client.test.js': testOf("require('../gen/client.js')"),
  });
  const { reason } = await expectCause(p, 'node --test', `--setup 'npm run generate'. Otherwise add "/gen" to`);
  expect(reason).not.toContain('notes.txt');
});

const BUILT = {
  '.gitignore': 'dist/\ngen/\n',
  'package.json': JSON.stringify({
    scripts: {
      postinstall: 'false',
      gen: 'mkdir gen',
      build: 'node -c client.js && mkdir -p dist && cp client.js dist',
    },
  }),
  'client.js': 'module.exports = 1;\n',
  'dist/client.js': 'module.exports = 1;\n',
  'test/client.test.js': testOf("require('../dist/client.js')"),
};

test('ignored files are built with the project’s script, from each turn’s sources, also after a turn broke the build', {
  tags: ['long'],
}, async () => {
  const p = small(BUILT);
  const agent = p.agent('if [ $CALL = 1 ]; then echo "(" > client.js; else echo "module.exports = 2;" > client.js; fi');
  const { id, warnings } = await p.goal(agent, '--check', 'node --test', '--max-turns', '1');
  expect(warnings).toEqual([expect.stringMatching(/need dist.*`npm run build`/)]);
  expect(agent.prompt(1)).toMatch(/`npm run build`.*run it again/);
  expect(agent.prompt(1)).not.toContain('Cannot find module');
  expect(await p.json(['resume', id, '--max-turns', '2'])).toMatchObject({ outcome: 'met', files: ['client.js'] });
});

test('doctor names the scripts that it had to run', { tags: ['long'] }, async () => {
  const p = small({ ...BUILT, 'gen/a': '', '.pawl/config.yaml': 'checks: [ls gen/, ls dist/client.js]\n' });
  const { stdout } = await p.pawl(['doctor', '--check']);
  expect(stdout.replace(/\s+/g, ' ')).toContain("--setup 'npm run gen && npm run build'");
});

test('a benchmark that needs built files gets them', { tags: ['long'] }, async () => {
  const p = small({ ...BUILT, 'bench.js': "console.log('cost=' + require('./dist/client.js'))" });
  const run = await p.goal(p.agent('sed -i s/1/3/ client.js'), '--check', 'node bench.js', '--metric', 'cost >= 2x');
  expect(run).toMatchObject({ outcome: 'met', turns: 1 });
});

test('an ignored file is found when no failure names it, and the advised line works', async () => {
  const p = small({
    '.gitignore': '.env\n',
    '.env': '2',
    'settings.js': "module.exports = require('fs').existsSync('.env') ? 2 : 0;\n",
    'test/client.test.js': testOf("require('../settings.js')"),
    'test/other.test.js': testOf('2'),
  });
  const { id } = await expectCause(p, 'node --test', 'Add "/.env" to .worktreeinclude');
  p.write({ '.worktreeinclude': '/.env\n' });
  expect(await p.json(['resume', id])).toMatchObject({ outcome: 'already-met' });
});

test('ignored files and withheld variables that do not matter end nothing, and the secret is never given', async () => {
  const p = small({ '.gitignore': 'dist/\n', 'dist/app.js': '\n' });
  p.env.SHOP_TOKEN = 'the-real-value';
  const check = `echo "$SHOP_TOKEN" >> ${p.notes}/seen; ls dist/app.js > /dev/null 2>&1; cat done`;
  expect(await p.goal(p.agent('touch done'), '--check', check)).toMatchObject({ outcome: 'met', turns: 1 });
  expect(p.note('seen').trim()).toBe('made-up');
});

test('a withheld variable is named, and a person may resume in spite of it', async () => {
  const p = small();
  p.env.SHOP_TOKEN = 'the-real-value';
  const { id } = await expectCause(p, 'test -f done || test -n "$SHOP_TOKEN"', 'Add --env SHOP_TOKEN.');
  const resumed = await p.json(['resume', id]);
  expect(resumed).toMatchObject({
    outcome: 'met',
    warnings: expect.arrayContaining([expect.stringContaining('--env')]),
  });
});

test('a checkout beside the project is named, and then arrives as a copy', async () => {
  const p = small({ '../lib/two': '2\n' });
  const check = 'grep -q 2 ../lib/two && cat done';
  await expectCause(p, check, 'Add "../lib" to .worktreeinclude');
  p.commit({ '.worktreeinclude': '../lib/\r\n' });
  const run = await p.goal(p.agent('cp ../lib/two done; echo 3 > ../lib/two'), '--check', check);
  expect(run).toMatchObject({ outcome: 'met' });
  expect([p.at(run.commit, 'done'), p.read('../lib/two')]).toEqual(['2', '2\n']);
});

test('a program in an ignored folder of the checkout is not called uninstalled', async () => {
  const p = small({ '.gitignore': 'tools/\n', 'tools/lint': '#!/bin/sh\n' });
  p.env.PATH = `${p.repo}/tools:${p.env.PATH}`;
  await expectCause(p, 'lint', 'It needs tools/lint, which git ignores');
});

test('a project whose install fails, and that has no packages, costs no turn', async () => {
  const p = small({
    'package.json': '{ "dependencies": { "left-pad": "file:absent" } }',
    'pnpm-lock.yaml': 'lockfileVersion: 9\n',
  });
  await expectCause(p, `node -e "require('left-pad')"`, 'The worktree has no packages.');
});

confinedTest('a hidden path and a write to the checkout are named', async () => {
  const p = small({ '../home/.kube/config': 'clusters: []\n' });
  await expectCause(p, 'cat ~/.kube/config', `Add --expose ${p.env.HOME}/.kube/config.`);
  await expectCause(p, `touch ${p.repo}/out.db`, 'keeps read-only');
});

test('a script in watch mode is not even started', async () => {
  const p = small({ 'package.json': '{ "scripts": { "test": "touch $HOME/started; jest --watchAll" } }' });
  const { stdout } = await p.pawl(p.goalArgs(p.agent(''), '--check', 'npm test'));
  expect(stdout).toMatch(/check-broken .* Use --check 'npm test -- --watchAll=false'\./);
  expect(stdout).toContain('try again once the cause is fixed');
  expect(fs.existsSync(path.join(p.env.HOME, 'started'))).toBe(false);
});

test('an unknown watcher is named after its first timeout', async () => {
  const p = small();
  const flags = ['--check', 'echo Waiting for file changes; sleep 60', '--check-timeout', '1s'];
  expect(await p.goal(p.agent(''), ...flags)).toMatchObject({
    turns: 0,
    reason: expect.stringContaining('watch mode'),
  });
});

testWith('direnv', 'version')(
  'direnv trusts the worktree if it trusts the checkout, and passes on no secret',
  async () => {
    const p = small({ '.envrc': 'export GOAL=$PWD/done SHOP_TOKEN=the-real-value\n' });
    const check = 'test -f "${GOAL:?must be set}"';
    execFileSync('direnv', ['allow'], { cwd: p.repo, env: p.env });
    await expectCause(p, check, `Use --check 'direnv exec . bash -c`);

    const agent = p.agent('touch done; env > $NOTES/env');
    const args = p.goalArgs(agent, '--check', `direnv exec . bash -c '${check}'`);
    expect(await p.json(args, { wrap: ['direnv', 'exec', '.'] })).toMatchObject({ outcome: 'met' });
    expect(p.note('env')).not.toMatch(/SHOP_TOKEN|DIRENV_DIFF/);
  },
);

test('doctor runs the check in a worktree, says the same, and leaves nothing behind', async () => {
  const p = small({ '.gitignore': 'gen/\n', 'gen/client': '\n' });
  const doctor = async (check) => {
    const { code, findings } = await p.json(['doctor', '--check', check]);
    return { code, ...findings.at(-1) };
  };
  const ignored = await doctor('cat gen/client');
  expect(ignored).toMatchObject({ code: 1, detail: expect.stringContaining('"/gen"') });
  expect(ignored.detail).not.toContain('resume');
  expect(await doctor('cat README.md')).toMatchObject({ code: 0, status: 'ok' });
  expect(await doctor('false')).toMatchObject({ code: 0, status: 'note' });
  expect(p.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(await p.json(['runs'])).toEqual([]);
  expect(fs.readdirSync(p.env.PAWL_HOME).filter((name) => name.startsWith('doctor'))).toEqual([]);
});

test('a variable that names ignored build output leads to what the worktree builds', async () => {
  const p = small({ '.gitignore': 'out/\n', app: 'works\n', 'out/app': 'works\n' });
  p.env.APP_BIN = `${p.repo}/out/app`;
  const check = 'mkdir -p out; cp app out/app; grep -q works "$APP_BIN" && test -f done';
  const run = await p.goal(p.agent('touch done; echo broken > app'), '--check', check, '--max-turns', '1');
  expect(run).toMatchObject({ outcome: 'over-budget', turns: 1 });
});

test('an ignored file that a variable names is missed, and --env keeps it', async () => {
  const p = small({ '.gitignore': 'target/\n', 'target/tool': '2\n' });
  p.env.TOOL = `${p.repo}/target/tool`;
  const { id } = await expectCause(p, 'grep -qs 2 "$TOOL"', 'add --env TOOL.');
  expect(await p.json(['resume', id, '--env', 'TOOL'])).toMatchObject({ outcome: 'already-met' });
});

test('a build folder that pawl has moved is named, and the trial writes only to a copy', async () => {
  const p = small({ '../sdk/lib.txt': '2\n' });
  p.env.SDK_BUILD_DIR = path.join(p.root, 'sdk');
  const check = 'touch "$SDK_BUILD_DIR/used"; cat "$SDK_BUILD_DIR/lib.txt"';
  await expectCause(p, check, 'add --env SDK_BUILD_DIR.');
  expect(fs.readdirSync(p.env.SDK_BUILD_DIR)).toEqual(['lib.txt']);
});

test('a module that the goal is to add is not blamed on a failed install', async () => {
  const p = small({ 'package.json': '{}', 'pnpm-lock.yaml': 'lockfileVersion: 9\n' });
  const check = `test -f done || { echo "No module named 'app.slug'"; false; }`;
  expect(await p.goal(p.agent('touch done'), '--check', check)).toMatchObject({ outcome: 'met' });
});

test('pnpm is told not to install before a script, which fails offline with a copy of the packages', async () => {
  const p = small();
  const run = await p.goal(p.agent('true'), '--check', 'test "$pnpm_config_verify_deps_before_run" = false');
  expect(run.outcome).toBe('already-met');
});
