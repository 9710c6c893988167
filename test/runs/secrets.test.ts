// Every secret here is made up.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { GATE, inbox, item, loopProject } from '../support/loops.ts';
import { testWith } from '../support/programs.ts';
import { expectOutcome, project, QUICK, until } from '../support/project.ts';

const FIX = 'fix add mul neg';
const TOKEN = `ghp_${'aB3dE5fG7hI9'.repeat(3)}`;
const PASSWORD = 'Tr0ub4dor-and-3';

/** Every object, whether or not a ref leads to it, and the names of the refs. */
const everythingIn = (p, gitDir = '.git') =>
  p.git('--git-dir', gitDir, 'cat-file', '--batch-all-objects', '--batch') + p.git('--git-dir', gitDir, 'show-ref');

test('work that adds a secret stays out of the repository until a person approves it', async () => {
  const p = project();
  const run = await p.quick(p.agent(`${FIX}; echo ${TOKEN} > fixture.txt`));
  expect([run.outcome, run.approval.doubts]).toMatchObject(['needs-human', [{ kind: 'secret' }]]);
  expect(everythingIn(p)).not.toContain(TOKEN);
  await p.json(['gc', '--older-than', '0s']);
  p.git('gc', '--quiet', '--prune=now');
  expect((await p.pawl(['diff', run.id])).stdout).toContain('fixture.txt');
  const approved = await p.json(['approve', run.id]);
  expect([approved.outcome, p.at(approved.branch, 'fixture.txt')]).toEqual(['met', TOKEN]);
  expect(fs.readdirSync(`${p.env.PAWL_HOME}/objects`)).toEqual([]);
  p.git('fsck', '--full');
});

test('a run that ends unmet delivers the best work before the secret, and says so', async () => {
  const p = project();
  const run = await p.quick(
    p.agent(`[ $CALL = 1 ] && fix add || { fix mul; echo ${TOKEN} > key.txt; }`),
    '--max-turns',
    '2',
  );
  expect(run).toMatchObject({ outcome: 'over-budget', reason: expect.stringMatching(/key\.txt:1.*not on the branch/) });
  expect(p.git('diff', '--name-only', 'main', run.branch)).toBe('src/add.js');
  expect(everythingIn(p)).not.toContain(TOKEN);
  expect((await p.json(['apply', run.id])).files).toContain('key.txt');
});

test('a secret that a later turn or feature takes out again was never in the repository', async () => {
  const p = project();
  const plan = {
    features: [
      { title: 'One', check: 'test -f one' },
      { title: 'Two', check: 'test -f two' },
    ],
  };
  const agent = p.agent(`[ $PAWL_ROLE = plan ] && { answer '${JSON.stringify(plan)}'; exit; }
    if [ -f one ]; then rm key.txt; touch two; ${FIX}; else touch one; echo ${TOKEN} > key.txt; fi`);
  expectOutcome(await p.quick(agent, '--plan'), 'met');
  expect(everythingIn(p)).not.toContain(TOKEN);
  p.git('fsck', '--full');
});

test('uncommitted secrets are in the worktree and in no commit, whether untracked, staged or an edit', async () => {
  const p = project({ 'config.js': 'module.exports = "";\n' });
  p.write({
    '.envrc': `export DB_PASSWORD=${PASSWORD}\n`,
    'staged.txt': `${TOKEN}\n`,
    'config.js': `module.exports = "${TOKEN}";\n`,
    'draft.txt': 'harmless\n',
    'env.sh': 'export API_TOKEN=9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c\n',
  });
  const staged = p.git('hash-object', 'staged.txt');
  p.git('update-index', '--add', '--info-only', '--cacheinfo', `100644,${staged},staged.txt`);
  const check = 'grep -q ghp_ config.js && grep -q ghp_ staged.txt && test -f .envrc';
  const run = await p.quick(p.agent('[ $CALL = 1 ] && fix add || fix mul neg'), '--check', check);
  expect(run).toMatchObject({ outcome: 'met', files: ['src/add.js', 'src/mul.js', 'src/neg.js'] });
  expect(run.warnings).toEqual([expect.stringContaining('.envrc, config.js, env.sh and staged.txt')]);
  expect(p.at(run.base, 'draft.txt')).toBe('harmless');
  expect(everythingIn(p)).not.toMatch(new RegExp(`${TOKEN}|${PASSWORD}`));
  expect(() => execSync(`grep -rlE '${TOKEN}|${PASSWORD}' ${p.env.PAWL_HOME}`)).toThrow(
    expect.objectContaining({ status: 1 }),
  );
});

test('an agent’s edit to such a file is not dropped, and waits for a person', async () => {
  const p = project({ 'config.js': '// key\n' });
  p.write({ 'config.js': `// key ${TOKEN}\n` });
  const run = await p.quick(p.agent(`${FIX}; echo '// more' >> config.js`));
  expect(run).toMatchObject({ outcome: 'needs-human', files: expect.arrayContaining(['config.js']) });
  expect(everythingIn(p)).not.toContain(TOKEN);
  await p.json(['apply', run.id]);
  expect(p.read('config.js')).toBe(`// key ${TOKEN}\n// more\n`);
});

test('what the user does to such a file during the run is neither the agent’s work nor undone', {
  tags: ['long'],
}, async () => {
  const p = project();
  p.write({ 'dev.env': `API_TOKEN=${PASSWORD}\n` });
  const { id } = await p.quick(p.agent('[ $CALL = 1 ] && fix add || fix mul neg'), '--max-turns', '1');
  p.write({ 'dev.env': 'API_TOKEN=Another-0ne-now\n' });
  const run = await p.json(['resume', id, '--max-turns', '3']);
  expect(run).toMatchObject({ outcome: 'met', files: ['src/add.js', 'src/mul.js', 'src/neg.js'] });
  await p.json(['apply', id]);
  expect(p.read('dev.env')).toBe('API_TOKEN=Another-0ne-now\n');
});

test('its secret is still known after the user has removed the file', { tags: ['long'] }, async () => {
  const p = project();
  p.write({ 'env.sh': `export DB_PASSWORD=${PASSWORD}\n` });
  const agent = p.agent(`[ $CALL = 1 ] && fix add || { fix mul neg; echo MODE=fast >> env.sh; }`);
  const { id } = await p.quick(agent, '--max-turns', '1');
  fs.rmSync(`${p.repo}/env.sh`);
  expect((await p.json(['resume', id, '--max-turns', '3'])).reason).toContain('secret at env.sh:1');
  expect(everythingIn(p)).not.toContain(PASSWORD);
});

test('an uncommitted edit beside a value that the repository has already is committed as usual', async () => {
  const source = (count) => `exports.cacheKey = "a1b2c3d4e5f6a7b8c9d0";\nexports.count = ${count};`;
  const p = project({ 'cache.js': source(1) });
  p.write({ 'cache.js': source(2) });
  const run = await p.quick(p.agent(FIX));
  expect([run.warnings, p.at(run.commit, 'cache.js')]).toEqual([[], source(2)]);
});

test('each of two secrets on one line is still known after a resume', async () => {
  const p = project();
  const other = 'An0ther-made-up-1';
  const agent = p.agent(
    `if [ $CALL = 1 ]; then fix add; echo ${PASSWORD} ${other} > f; else fix mul neg; echo ${other} > f; fi`,
  );
  const env = { ONE_TOKEN: PASSWORD, TWO_TOKEN: other };
  const { id } = await p.json(p.goalArgs(agent, '--check', QUICK, '--max-turns', '1'), { env });
  expect((await p.json(['resume', id, '--max-turns', '3'])).reason).toContain('secret at f:1.');
});

test('a secret in the name of a file is held back', async () => {
  const p = project();
  const run = await p.quick(p.agent(`${FIX}; echo {} > GET_key=${TOKEN}.json`));
  expect([run.outcome, run.reason.includes(TOKEN)]).toEqual(['needs-human', false]);
  expect(everythingIn(p)).not.toContain(TOKEN);
});

testWith('git-lfs', 'version')('a secret in a file that LFS stores is held back', async () => {
  const p = project();
  p.git('lfs', 'install', '--local');
  p.commit({ '.gitattributes': '*.bin filter=lfs -text\n' });
  const run = await p.quick(p.agent(`${FIX}; echo ${TOKEN} > dump.bin`));
  expect(run).toMatchObject({ outcome: 'needs-human', reason: expect.stringContaining('dump.bin:1') });
});

test('held work is whole after the user prunes a branch that it took a file from', async () => {
  const p = project();
  p.git('checkout', '-qb', 'topic');
  p.commit({ 'taken.txt': 'from the topic\n' });
  p.git('checkout', '-q', 'main');
  const { id } = await p.quick(p.agent(`${FIX}; git checkout topic -- taken.txt; echo ${TOKEN} > fixture.txt`));
  p.git('branch', '-qD', 'topic');
  p.git('reflog', 'expire', '--expire=now', '--all');
  p.git('gc', '--quiet', '--prune=now');
  expect(p.at((await p.json(['approve', id])).branch, 'taken.txt')).toBe('from the topic');
});

test.each([
  ['an included .env in a subfolder', { 'api/.env': `JWT_SECRET="${PASSWORD}"\r\n` }, []],
  ['an included YAML file', { 'local/db.yml': `production:\n  password: ${PASSWORD}\n` }, []],
  [
    'a file that set-up makes',
    { '../vault': `API_TOKEN=${PASSWORD}\n` },
    ['--setup', 'mkdir -p web; cp $HOME/../vault web/.env'],
  ],
])('the secret of %s is masked and found, also after a resume without the original', async (_, files, flags) => {
  const p = loopProject({ '.gitignore': '.env\nlocal/\n', '.worktreeinclude': '.env\nlocal/\n' });
  p.write(files);
  const agent = p.agent(
    `if [ $CALL = 1 ]; then ${GATE}; else ${FIX}; grep -rho 'Tr0u[^"]*3' api local web | tee copy.txt; true; fi`,
  );
  const first = p.start(p.goalArgs(agent, '--check', QUICK, ...flags));
  await until(() => p.note('in'), 'the agent');
  first.child.kill('SIGKILL');
  await first.done;
  for (const file of Object.keys(files)) fs.writeFileSync(`${p.repo}/${file}`, '');
  const [{ id }] = await p.json(['runs']);
  expect((await p.json(['resume', id])).reason).toContain('a secret at copy.txt:1');
  expect((await p.pawl(['logs', id, '--prompts'])).stdout + everythingIn(p)).not.toContain(PASSWORD);
});

test('a value that the repository has already is no secret', async () => {
  const p = project({ '.env.example': 'SECRET_KEY=change-me-123\n' });
  p.write({ '.env': 'SECRET_KEY=change-me-123\n' });
  expectOutcome(await p.quick(p.agent(`${FIX}; cat .env.example >> README.md`)), 'met');
});

test('a secret in an item’s title reaches no commit message, no notice and not origin', async () => {
  const p = loopProject();
  const { url, received } = await inbox();
  p.origin('topic');
  p.write({ '.env': `DB_PASSWORD=${PASSWORD}\n` });
  const source = p.source(item('1', { branch: 'topic', title: `Login fails with ${PASSWORD}` }));
  p.loop('fix', p.fixer(p.agent(FIX), source, { actions: ['push', { notify: { url, format: 'json' } }] }));
  expect(await p.outcomes('fix')).toEqual(['met']);
  expect(received[0].text).toContain('Login fails with [secret]');
  expect(JSON.stringify(received) + everythingIn(p, p.bare) + everythingIn(p)).not.toContain(PASSWORD);
});

test('a file that is too large to scan waits for a person', async () => {
  const p = project();
  const run = await p.quick(p.agent(`${FIX}; head -c 51000000 /dev/zero > core.dump`));
  expect(run).toMatchObject({ outcome: 'needs-human', reason: expect.stringMatching(/core\.dump.*too large to scan/) });
});

function encrypted() {
  const p = project();
  execSync('git-crypt init', { cwd: p.repo, env: p.env, stdio: 'pipe' });
  p.commit({ '.gitattributes': 'conf/** filter=git-crypt diff=git-crypt\n', 'conf/app.ini': `password=${PASSWORD}\n` });
  return p;
}
const withGitCrypt = testWith('git-crypt', '--version');

withGitCrypt('under git-crypt the agent’s git works, and new files are encrypted', async () => {
  const p = encrypted();
  const run = await p.quick(
    p.agent(`${FIX}; cp conf/app.ini conf/more.ini; git add -A && git diff --cached > $NOTES/diff`),
  );
  expect([run.outcome, p.note('diff')]).toEqual(['met', expect.stringContaining(`+password=${PASSWORD}`)]);
  expect(everythingIn(p)).not.toContain(PASSWORD);
});

withGitCrypt.each([
  {
    change: 'drops the attribute',
    script: ': > .gitattributes; echo colour=red > conf/app.ini',
    reason: 'conf/app.ini in plain text',
  },
  { change: 'copies a value out', script: 'cp conf/app.ini plain.ini', reason: 'a secret at plain.ini:1' },
  {
    change: 'writes where it is locked',
    script: 'echo colour=red > conf/new.ini',
    locked: true,
    reason: 'conf/new.ini in plain text',
  },
])('under git-crypt, a change that $change is held back', async ({ script, locked, reason }) => {
  const p = encrypted();
  if (locked) execSync('git-crypt lock', { cwd: p.repo, env: p.env, stdio: 'pipe' });
  expect((await p.quick(p.agent(`${FIX}; ${script}`))).reason).toContain(reason);
  expect(everythingIn(p)).not.toMatch(new RegExp(`${PASSWORD}|colour=red`));
});
