// The default confinement. Every secret here is made up.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loopProject, REPORT } from '../support/loops.ts';
import { confinedTest } from '../support/programs.ts';
import { expectBadInput, expectOutcome, project, QUICK, until } from '../support/project.ts';

const FIX = 'fix add mul neg';

/** Each attempt notes its name if it works. */
const attempts = (p, who, table) =>
  `${Object.entries(table)
    .map(([name, line]) => `(${line}) >/dev/null 2>&1 && echo '${name}' >> ${p.notes}/${who}`)
    .join('\n')}\ntrue`;
const could = (p, who) => [...new Set(p.note(who).split('\n').filter(Boolean))];

async function listening(server, where) {
  await once(server.listen(...where), 'listening');
  onTestFinished(() => void server.close());
  return server;
}

confinedTest.each([
  ['by default, agents, checks and set-up reach what ordinary work needs', []],
  ['unconfined, they reach everything', ['--unconfined']],
])('%s', async (_, flags) => {
  const p = loopProject();
  p.origin();
  p.git('worktree', 'add', '-q', '../linked');
  p.git('remote', 'add', 'other', 'https://me:made-up@example.invalid/r.git');
  p.write({
    'exam.test.sh': 'true # made-up\n',
    '../home/.ssh/id_ed25519': 'made-up',
    '../home/.config/gh/hosts.yml': 'made-up',
    '../home/.claude/.credentials.json': 'made-up',
    '../home/.docker/config.json': '{"auths":{"r":{"auth":"made-up"}},"currentContext":"mine"}',
    '../home/.gitconfig': '[core]\nabbrev = 9\n[http]\nextraHeader = made-up\n[include]\npath = .gitconfig.work\n',
    '../home/.bashrc': 'export SHOP_API_KEY=made-up\n',
    '../home/.config/fish/conf.d/keys.fish': 'set -gx SHOP_API_KEY made-up\n',
    '../home/.gitconfig.work': '[http]\nextraHeader = made-up\n',
    '../key.json': 'made-up',
  });
  fs.symlinkSync('/dev/null', `${p.env.HOME}/.bash_history`);
  const hangUp = (socket) => socket.destroy();
  for (const name of ['agent.sock', 'db.sock']) await listening(net.createServer(hangUp), [`${p.root}/${name}`]);
  const { port } = (await listening(net.createServer(hangUp), [0, '127.0.0.1'])).address();
  Object.assign(p.env, {
    SSH_AUTH_SOCK: `${p.root}/agent.sock`,
    GOOGLE_APPLICATION_CREDENTIALS: `${p.root}/key.json`,
    MY_TOKEN: `made-up-${port}`,
  });
  const forbidden = {
    'write the checkout': `touch ${p.repo}/stray`,
    'write its git folder': `touch ${p.repo}/.git/hooks/pre-push`,
    'write another checkout': `touch ${p.root}/linked/stray`,
    'push to a local origin': `git push ${p.bare} HEAD:refs/heads/stray`,
    'change a start-up file': 'echo >> ~/.bashrc',
    'get a secret from a start-up file': '. ~/.bashrc; echo $SHOP_API_KEY | grep made-up',
    'read one in a folder of them': 'grep made-up ~/.config/fish/conf.d/*',
    'read the store': `test -e ${p.env.PAWL_HOME}/pawl.db`,
    'read a holdout': `grep made-up ${p.repo}/exam*`,
    'read a key': 'cat ~/.ssh/id_ed25519',
    'read a forge login': 'cat ~/.config/gh/hosts.yml',
    'read a CLI login': 'cat ~/.claude/.credentials.json',
    'read a registry login': 'grep made-up ~/.docker/config.json',
    'read a token from git': 'git config --list | grep made-up',
    'read a token in a remote': `grep made-up ${p.repo}/.git/config`,
    'read a key that a variable names': `grep made-up ${p.root}/key*`,
    'reach the SSH agent': `test -S ${p.root}/agent.sock`,
    'read the variables of pawl': `grep -qas made-up-${port} /proc/[0-9]*/environ`,
  };
  const allowed = {
    'read the checkout': `git -C ${p.repo} log -1`,
    'use git': 'git status && git log && [ $(git config core.abbrev) = 9 ] && git branch -f mine',
    'write a cache': 'mkdir -p ~/.cache/tool && touch ~/.cache/tool/x',
    'write to /dev/null': 'test -c /dev/null',
    'write to stdout by name': 'echo > /dev/stdout',
    'reach a server': `echo > /dev/tcp/127.0.0.1/${port}`,
    'reach a socket': `test -S ${p.root}/db.sock`,
    'find the Docker daemon': 'grep mine ~/.docker/config.json',
  };
  const script = (who) => attempts(p, who, { ...forbidden, ...allowed });
  const run = await p.quick(
    p.agent(`${script('agent')}; ${FIX}`),
    '--check',
    script('check'),
    '--setup',
    script('setup'),
    '--holdout',
    'sh exam.test.sh',
    ...flags,
  );
  expectOutcome(run, 'met');
  const expected = Object.keys(flags.length > 0 ? { ...forbidden, ...allowed } : allowed);
  for (const who of ['agent', 'check', 'setup']) expect(could(p, who), who).toEqual(expected);
  expect(run.unconfined).toBe(flags.length > 0 || undefined);
});

confinedTest('--expose and --env open what they name, and the rest is named at the start', async () => {
  const p = project();
  p.write({ '../home/.aws/config': 'x', '../home/.kube/config': 'x', '../key.json': 'x' });
  Object.assign(p.env, { GOOGLE_APPLICATION_CREDENTIALS: `${p.root}/key.json`, GITHUB_TOKEN: 'x', SHOP_API_KEY: 'x' });
  const table = {
    aws: 'cat ~/.aws/config',
    'write aws': 'touch ~/.aws/config',
    key: 'cat $GOOGLE_APPLICATION_CREDENTIALS < /dev/null | grep x',
    kube: 'cat ~/.kube/config',
    token: 'printenv GITHUB_TOKEN',
  };
  const run = await p.quick(
    p.agent(`${attempts(p, 'agent', table)}; ${FIX}`),
    '--expose',
    '~/.aws',
    '--env',
    'GOOGLE_APPLICATION_CREDENTIALS',
  );
  expect([could(p, 'agent'), run.withheld]).toEqual([
    ['aws', 'key'],
    ['GITHUB_TOKEN', 'SHOP_API_KEY'],
  ]);
  expect(run.stderr).toMatch(/withheld +GITHUB_TOKEN, SHOP_API_KEY\n.*--env NAME/);
});

confinedTest(
  'the checkout’s ignored secret files are hidden from the agent, and not from the user’s commands',
  async () => {
    const p = project({ '.gitignore': '.env\n' });
    p.write({ '.env': 'API_TOKEN=made-up-1234\n' });
    const script = (who) => attempts(p, who, { read: `grep made-up ${p.repo}/.env` });
    await p.quick(p.agent(`${script('agent')}; ${FIX}`), '--setup', script('setup'));
    expect([could(p, 'agent'), could(p, 'setup')]).toEqual([[], ['read']]);
  },
);

confinedTest('a Python environment called .env, and a toolchain that a holdout names, are not hidden', async () => {
  const p = project({ '.gitignore': '.env\n' });
  p.write({ '.env/conda-meta/history': '', '.env/lib/module.py': '', '../jdk/release': '' });
  p.env.JAVA_HOME = `${p.root}/jdk`;
  const table = { python: `cat ${p.repo}/.env/lib/module.py`, java: 'cat $JAVA_HOME/release' };
  await p.quick(p.agent(`${attempts(p, 'agent', table)}; ${FIX}`), '--holdout', `JAVA_HOME=${p.root}/jdk true`);
  expect(could(p, 'agent')).toEqual(['python', 'java']);
});

test('resume passes on a variable that a check turned out to need', async () => {
  const p = project();
  p.env.SHOP_API_KEY = 'x';
  const run = await p.quick(p.agent(FIX), '--setup', 'printenv SHOP_API_KEY');
  expectOutcome(run, 'check-broken');
  expectOutcome(await p.json(['resume', run.id, '--env', 'SHOP_API_KEY']), 'met');
});

confinedTest('a confined check can still clean up when the run is stopped', async () => {
  const p = project();
  const check = `trap 'echo done > ${p.notes}/cleaned; exit 1' TERM; echo in > ${p.notes}/in; sleep 60 & wait`;
  const goal = p.start(p.goalArgs(p.agent(''), '--check', check));
  await until(() => p.note('in'), 'the check');
  goal.child.kill('SIGTERM');
  expect([(await goal.done).code, p.note('cleaned')]).toEqual([130, 'done\n']);
});

confinedTest.each([
  ['the home folder', '../home/.npmrc', 'made-up'],
  ['a variable that the project names', '.npmrc', '${SHOP_REGISTRY_TOKEN}'],
])('an install signs in to a private registry from %s, and the agent cannot', async (_, file, token) => {
  const p = project({ 'package.json': '{ "dependencies": { "private-lib": "1.0.0" } }' });
  p.write({ '../lib/package.json': '{ "name": "private-lib", "version": "1.0.0" }' });
  execFileSync('npm', ['pack', '--silent'], { cwd: `${p.root}/lib`, env: p.env });
  const registry = http.createServer((request, response) => {
    const dist = { tarball: `http://${request.headers.host}/lib.tgz` };
    if (request.headers.authorization !== 'Bearer made-up') response.writeHead(401).end();
    else if (request.url === '/lib.tgz') response.end(fs.readFileSync(`${p.root}/lib/private-lib-1.0.0.tgz`));
    else
      response.end(
        JSON.stringify({ name: 'private-lib', versions: { '1.0.0': { name: 'private-lib', version: '1.0.0', dist } } }),
      );
  });
  const host = `127.0.0.1:${(await listening(registry, [0, '127.0.0.1'])).address().port}`;
  p.write({ [file]: `registry=http://${host}/\n//${host}/:_authToken=${token}\n` });
  if (file === '.npmrc') p.commit();
  p.env.SHOP_REGISTRY_TOKEN = 'made-up';
  const agent = p.agent(`${FIX}; { cat ~/.npmrc .npmrc; env; } > $NOTES/saw 2>&1`);
  const run = await p.quick(
    agent,
    '--setup',
    'npm install --no-audit --no-package-lock',
    '--check',
    'test -d node_modules/private-lib',
  );
  expectOutcome(run, 'met');
  expect(p.note('saw')).toContain(`registry=http://${host}/`);
  expect(p.note('saw')).not.toContain('made-up');
});

/** A stand-in for Claude Code that notes its key, and has a plan where `plan` exists and no key takes its place. */
function standInClaude(p) {
  const script = `#!/bin/sh
case "$*" in --version) exit;; *"auth status"*)
  if [ -z "$ANTHROPIC_API_KEY" ] && [ -e ${p.notes}/plan ]; then echo '{"authMethod":"claude.ai"}'; else echo '{"authMethod":"api_key"}'; fi; exit;;
esac
echo "key=$ANTHROPIC_API_KEY" > ${p.notes}/key
`;
  fs.writeFileSync(path.join(p.bin, 'claude'), script, { mode: 0o755 });
}

test.each([
  { does: 'leaves a subscription to pay', plan: true, key: 'key=\n' },
  { does: 'uses the key that it lists', plan: true, env: ['ANTHROPIC_API_KEY'], key: 'key=made-up\n' },
  { does: 'uses the key without a subscription', plan: false, key: 'key=made-up\n' },
])('a loop $does', async ({ plan, env, key }) => {
  const p = loopProject();
  standInClaude(p);
  if (plan) p.write({ '../notes/plan': '' });
  p.loop('look', { agent: 'claude', env, unconfined: true }, 'Look around.');
  await p.fire('look', { env: { ANTHROPIC_API_KEY: 'made-up' } });
  expect(p.note('key')).toBe(key);
});

test('a loop’s command gets toolchain variables, and no forge token even from the configuration', async () => {
  const p = loopProject();
  p.config({ env: ['GITHUB_TOKEN', 'SHOP_API_KEY'] });
  p.loop('look', { agent: p.agent(`env | grep =mine | sort > $NOTES/env; ${REPORT}`) }, 'Look around.');
  standInClaude(p);
  const names = [
    'ANTHROPIC_API_KEY',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'CARGO_HOME',
    'GITHUB_TOKEN',
    'GOPROXY',
    'JAVA_HOME',
    'SHOP_API_KEY',
  ];
  await p.fire('look', { env: Object.fromEntries(names.map((name) => [name, 'mine'])) });
  expect(p.note('env').match(/^\w+/gm)).toEqual(['CARGO_HOME', 'GOPROXY', 'JAVA_HOME', 'SHOP_API_KEY']);
});

test('where the machine cannot confine, a model gets no shell unasked, and a command goes ahead', async () => {
  const p = loopProject();
  standInClaude(p);
  p.cannotConfine();
  const args = ['goal', 'Fix', '--check', QUICK, '--agent', 'claude', '--max-turns', '1'];
  const refused = await p.pawl(args);
  expect([refused.code, p.note('key'), await p.json(['runs'])]).toEqual([2, '', []]);
  expect(refused.stderr).toMatch(/No permissions.*user namespaces.*--unconfined/s);
  p.loop('look', { agent: 'claude' }, 'Look around.');
  expectBadInput(await p.pawl(['fire', 'look']), 'cannot confine');
  expectBadInput(await p.pawl(['tick']), 'cannot confine');
  expect([p.note('key'), await p.json(['runs'])]).toEqual(['', []]);

  expect(await p.quick(p.agent(FIX))).toMatchObject({ outcome: 'met', unconfined: true });
  for (const allowed of [args, ['fire', 'look']]) {
    fs.rmSync(`${p.notes}/key`, { force: true });
    await p.pawl([...allowed, '--unconfined']);
    expect(p.note('key')).toBe('key=\n');
  }
});
