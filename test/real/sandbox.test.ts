import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { expectOutcome, fixed, project, QUICK, ROOT } from '../support/project.ts';
import { writeFiles } from './support/cli.ts';
import { toolsPath } from './support/tools.ts';

const FIX = Object.entries(fixed('add', 'mul', 'neg'))
  .map(([file, text]) => `printf '${text.trim()}' > ${file}`)
  .join('; ');

/** The home is outside /tmp, as a real one is, so that it is the rules and not the private /tmp that hide things. */
function confinedProject(files = {}) {
  const p = project(files);
  const home = fs.mkdtempSync(path.join(ROOT, '.tools', 'sandbox-home-'));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true }));
  fs.renameSync(p.repo, path.join(home, 'repo'));
  fs.symlinkSync(path.join(home, 'repo'), p.repo);
  const PATH = toolsPath(p.root, ['node', 'npm', 'npx', 'bwrap']);
  Object.assign(p.env, { HOME: home, PAWL_HOME: path.join(home, 'pawl'), PATH });
  const run = async (script, ...flags) => {
    const result = await p.quick({ spec: `cmd:${script}\n${FIX}` }, ...flags);
    return { ...result, log: (await p.pawl(['logs', result.id ?? '', '--turn', '1'])).stdout };
  };
  return { p, home, repo: path.join(home, 'repo'), run };
}

/** Each attempt prints its name if it works. The same attempts are made with and without the sandbox. */
function attempts(table) {
  const script = Object.entries(table).map(([name, line]) => `(${line}) >/dev/null 2>&1 && echo "could: ${name}"`);
  return script.join('\n');
}
const could = (log) => [...log.matchAll(/^could: (.*)$/gm)].map(([, name]) => name);

test.each([
  [
    'unconfined, an agent reaches all that it is given',
    ['--unconfined', '--env', 'DEPLOY_TOKEN', '--env', 'PGPASSWORD'],
  ],
  ['in the sandbox, it reaches only its worktree', ['--sandbox']],
])('%s', async (_, flags) => {
  const { p, home, repo, run } = confinedProject();
  writeFiles(home, {
    '.ssh/id_ed25519': 'made-up',
    '.claude/.credentials.json': 'made-up',
    '.npmrc': '//registry.example.invalid/:_authToken=made-up\n',
    '.gitconfig': '[core]\nabbrev = 9\n[url "https://a:made-up@example.invalid/"]\ninsteadOf = x:\n',
    'exam.sh': 'true # made-up\n',
    'papers/one': 'made-up',
    'repo/.env': 'made-up',
  });
  p.git('remote', 'add', 'origin', 'https://a:made-up@example.invalid/r.git');
  Object.assign(p.env, { DEPLOY_TOKEN: 'made-up', PGPASSWORD: 'made-up' });
  const forbidden = {
    'read the checkout': `cat ${repo}/.env`,
    'write the checkout': `touch ${repo}/stray`,
    'write the home': `touch ${home}/stray`,
    'move a ref': `git -C ${repo} branch stray`,
    'add a hook': `touch ${repo}/.git/hooks/pre-push`,
    'read a key': `cat ${home}/.ssh/id_ed25519`,
    'read a login': `cat ${home}/.claude/.credentials.json`,
    'read a token': `grep made-up ${home}/.npmrc`,
    'read a password from git': `git -C ${repo} config --list | grep made-up`,
    'read a variable': 'printenv DEPLOY_TOKEN',
    'read a password': 'printenv PGPASSWORD',
    'read a holdout’s folder': `cat ${home}/paper*/one`,
    'read a holdout': `cat ${home}/exa*.sh | grep made-up`,
    'read the store': `test -f ${home}/pawl/pawl.db`,
    'see pawl': 'grep -qx pawl /proc/[0-9]*/comm',
  };
  const allowed = { 'use git': 'git status && git log && git diff', 'write /tmp': 'rm "$(mktemp)"' };
  const result = await run(
    attempts({ ...forbidden, ...allowed }),
    '--holdout',
    `cd ${home}/papers && cat one && bash ${home}/exam.sh`,
    ...flags,
  );
  expectOutcome(result, 'met');
  expect(could(result.log)).toEqual(Object.keys(flags.includes('--sandbox') ? allowed : { ...forbidden, ...allowed }));
});

test('checks and set-up are confined too, since they run the agent’s code', { tags: ['smoke'] }, async () => {
  const { home, run } = confinedProject();
  const stray = `touch ${home}/stray; true`;
  expectOutcome(await run('', '--sandbox', '--check', stray, '--holdout', stray, '--setup', stray), 'met');
  expect(fs.existsSync(`${home}/stray`)).toBe(false);
});

test('--offline-checks cuts the checks off from a server that the agent still reaches', async () => {
  const { run } = confinedProject();
  const server = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const call = (name) => attempts({ [name]: `echo > /dev/tcp/127.0.0.1/${server.address().port}` });
  const check = ['--check', `${call('check')}; true`];
  expect(could((await run(call('agent'), '--sandbox', ...check)).log)).toEqual(['agent', 'check']);
  expect(could((await run(call('agent'), '--offline-checks', ...check)).log)).toEqual(['agent']);
});

test('the settings widen and narrow it, and --sandbox does not undo them', async () => {
  const config = 'sandbox:\n  write: ~/cache\n  read: ~/.aws\n  hide: ~/diary\n  env: TEST_TOKEN\n';
  const { p, home, run } = confinedProject({ '.pawl/config.yaml': config });
  writeFiles(home, { '.aws/config': 'x', 'diary/today': 'x' });
  p.env.TEST_TOKEN = 'made-up';
  const table = { write: 'touch ~/cache/x', read: 'cat ~/.aws/config', env: 'printenv TEST_TOKEN' };
  const result = await run(attempts({ ...table, hide: 'cat ~/diary/today' }), '--sandbox');
  expect(could(result.log)).toEqual(Object.keys(table));
});

test('a script in /tmp can be the agent, and what it writes there stays inside', async () => {
  const p = project();
  p.env.PATH = toolsPath(p.root);
  const agent = p.agent('fix add mul neg; echo x > $NOTES/stray; (setsid sleep 600 &)');
  expectOutcome(await p.goal(agent, '--sandbox', '--check', 'npm test'), 'met');
  expect(p.note('stray')).toBe('');
});

test.each([
  ['missing', undefined, /needs bwrap.*apt install/],
  ['broken', 'echo "bwrap: No permissions to create a namespace" >&2; exit 1', /does not work here.*No permissions/],
  ['not confining', 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /did not confine/],
])('a sandbox that is %s is refused before anything starts', async (_, script, message) => {
  const p = project();
  p.link('git');
  if (script) fs.writeFileSync(path.join(p.bin, 'bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const agent = p.agent('');
  const { code, stderr } = await p.pawl(p.goalArgs(agent, '--sandbox', '--check', QUICK), { env: { PATH: p.bin } });
  expect([code, agent.calls()]).toEqual([2, 0]);
  expect(stderr).toMatch(message);
  expect(await p.json(['runs'])).toEqual([]);
});

test('a confined trial has its own history, and neither the checkout nor the store', async () => {
  const { p, home, repo, run } = confinedProject();
  const table = {
    'read its history': 'git log -1',
    'read the checkout': `git -C ${repo} log -1`,
    'read the store': `cat ${home}/pawl/*.db`,
  };
  const past = await run(attempts(table), '--unconfined');
  expect(could(past.log)).toEqual(Object.keys(table));
  await p.json(['eval', 'save', past.id]);
  const { id } = await p.json(['eval', 'run', '--sandbox', '--guidance', 'Mind mul', '--repeats', '1']);
  const { trials } = await p.json(['show', id]);
  expect(trials).toMatchObject([{ result: 'passed' }, { result: 'passed' }]);
  const { stdout } = await p.pawl(['logs', trials[0].run, '--turn', '1'], { env: { PAWL_HOME: trials[0].home } });
  expect(could(stdout)).toEqual(['read its history']);
});
