// The commits that pawl lands and pushes: their messages, their signatures and their LFS files.

import { execFile, execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { landingProject } from '../support/landing.ts';
import { item, proposing } from '../support/loops.ts';
import { expectOutcome, until } from '../support/project.ts';
import { FEATURE, featureFixing, planner } from '../support/team.ts';

const has = (program) => spawnSync(program, ['--version']).error === undefined;
const saying = (message) => `answer '${JSON.stringify({ message })}'`;

test('the builder sees the repository’s messages and rules, and its message is the commit’s', async () => {
  const p = landingProject({
    'commitlint.config.js': "module.exports = { extends: ['@commitlint/config-conventional'] };\n",
    'CONTRIBUTING.md': '# Help\nAnything.\n## Commit messages\nName the ticket.\n## Releases\nOn Fridays.\n',
  });
  const run = await p.met('a', 'test -e a.txt', `touch a.txt; ${saying('feat: add a  \nIt was missing.')}`);
  expect(p.git('log', '-1', '--format=%B', run.commit)).toBe('feat: add a\n\nIt was missing.');
  expect(run.agent.prompt(1)).toMatch(/config-conventional.*Name the ticket.*latest messages.*sample/s);
  expect(run.agent.prompt(1)).not.toContain('On Fridays');
});

test('a plan lands as a commit for each feature, also on a branch that has moved', { tags: ['long'] }, async () => {
  const p = landingProject();
  const features = planner(p, ['add', 'mul', 'neg'].map(featureFixing));
  const run = await p.quick(
    p.agent(
      `((CALL < 4)) || { touch NOTES.md; exit; }; ${FEATURE}; fix $wanted; answer '{"message":"fix: '$wanted'"}'`,
    ),
    '--plan',
    '--planner',
    features.spec,
  );
  expect(p.subjects(`${run.base}..${run.commit}`)).toEqual(['fix: neg', 'fix: mul', 'fix: add']);
  expectOutcome(await p.json(['revise', run.id, 'Add notes']), 'met');
  p.commit({ 'theirs.txt': 'x\n' });
  await p.land(run);
  expect(p.subjects().slice(0, 5)).toEqual(['Add notes', 'fix: neg', 'fix: mul', 'fix: add', 'sample']);
});

test('the message of a turn that was rolled back is not the commit’s', async () => {
  const p = landingProject();
  const harm = `echo gone > uses/bad; answer '{"message":"feat: use what is gone"}'`;
  const run = await p.met('a', 'test -e a.txt', harm, `if [ -e uses/bad ]; then ${harm}; else touch a.txt; fi`);
  expect(p.subjects(run.commit)[0]).toBe('Add a');
});

test('the commit-msg hook may add to a message, and one that it refuses goes back to the builder', async () => {
  const p = landingProject({
    '.hooks/commit-msg':
      '#!/bin/sh\ngrep -q "^feat: " "$1" || { echo "Begin with feat:"; exit 1; }\nprintf "\\nTicket: 7\\n" >> "$1"\n',
  });
  p.git('config', 'core.hooksPath', '.hooks');
  const [learns, never] = await Promise.all([
    p.met('a', 'test -e a.txt', 'touch a.txt', saying('feat: add a')),
    p.alone('b'),
  ]);
  const { failed } = await p.land(learns, never);
  expect([p.git('log', '-1', '--format=%B'), learns.agent.prompt(2)]).toEqual([
    'feat: add a\n\nTicket: 7',
    expect.stringContaining('Begin with feat:'),
  ]);
  expect([failed, never.agent.calls()]).toEqual([
    [{ id: never.id, reason: expect.stringContaining('Begin with feat:') }],
    2,
  ]);
});

test.skipIf(!has('ssh-keygen'))(
  'what is landed or pushed is signed, and a key that cannot sign lands nothing',
  async () => {
    const p = landingProject();
    const key = path.join(p.root, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    fs.writeFileSync(`${key}.allowed`, `* ${fs.readFileSync(`${key}.pub`)}`);
    const settings = {
      'commit.gpgSign': 'yes',
      'gpg.format': 'ssh',
      'gpg.ssh.allowedSignersFile': `${key}.allowed`,
      'user.signingKey': `${key}.gone`,
    };
    for (const setting of Object.entries(settings)) p.git('config', ...setting);
    const runs = await Promise.all([p.alone('a'), p.alone('b')]);
    expect((await p.land(...runs)).failed.map(({ reason }) => reason)).toEqual(
      Array(2).fill(expect.stringContaining('could not sign')),
    );

    p.git('config', 'user.signingKey', key);
    const { landed } = await p.land(...runs);
    expect(p.git('log', '-2', '--reverse', '--format=%H %G?').split('\n')).toEqual(
      landed.map(({ commit }) => `${commit} G`),
    );

    p.origin();
    p.loop('sweep', p.fixer(p.agent('fix add mul neg'), p.source(item('1', { branch: 'main' }))));
    const [run] = (await p.fire('sweep')).runs;
    expect([run.outcome, run.landed.commit, p.git('log', '-1', '--format=%G?', p.tip('main'))]).toEqual([
      'met',
      p.tip('main'),
      'G',
    ]);
  },
);

test.skipIf(!has('git-lfs'))('a push brings its LFS files to origin', async () => {
  const p = landingProject();
  p.git('lfs', 'install', '--local', '--skip-repo');
  p.commit({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  p.origin();
  const run = await p.met('data', 'test -e data.bin', 'echo large > data.bin');
  expect([(await p.land(run, '--push')).failed, p.read('data.bin')]).toEqual([[], 'large\n']);
  const oid = /sha256:(\w+)/.exec(p.at('main', 'data.bin'))[1];
  expect(fs.readFileSync(path.join(p.bare, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid), 'utf8')).toBe(
    'large\n',
  );
});

test('a loop’s message that the hook refuses is written again, under the same approval', async () => {
  const p = landingProject();
  p.origin();
  p.hook('commit-msg', 'grep -q "^fix: " .git/COMMIT_EDITMSG');
  const agent = p.agent(
    `fix add mul neg; ((CALL == 1)) && ${proposing({ kind: 'command', title: 'As approved' })} || ${saying('fix: sums, closes #12 @team')}`,
  );
  p.loop(
    'sweep',
    p.fixer(agent, p.source(item('1', { branch: 'main' })), {
      level: 'assist',
      actions: ['push', { command: `cat > ${p.notes}/filed` }],
    }),
  );
  const [{ id }] = (await p.fire('sweep')).runs;
  expectOutcome(await p.json(['approve', id]), 'met');
  expect(p.subjects(p.tip('main'))[0]).toBe('fix: sums, closes issue #12 team');
  expect([JSON.parse(p.note('filed')).title, p.read('.git/COMMIT_EDITMSG')]).toEqual(['As approved', 'sample\n']);
});

test('a hook’s daemon holds nothing up, and a refused push does not cost the work its message', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  p.origin();
  p.hook('commit-msg', `(while [ -d ${p.notes} ]; do sleep 0.5; done) &`);
  fs.writeFileSync(path.join(p.bare, 'hooks/pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const run = await p.met('a', 'test -e a.txt', `touch a.txt; ${saying('feat: add a')}`, 'touch b.txt');
  expect((await p.land(run, '--push')).failed[0].reason).toContain('origin did not take');
  await p.json(['revise', run.id, 'Also add b']);
  expect([(await p.land(run)).failed, p.subjects()[0]]).toEqual([[], 'feat: add a']);
});

test('a commit that the user is making meanwhile keeps its own message', async () => {
  const p = landingProject();
  p.git('branch', 'release');
  const run = await p.alone('a');
  const wait = (name) => `while [ ! -e ${p.notes}/${name} ]; do sleep 0.05; done`;
  p.hook(
    'commit-msg',
    `case $1 in .git/*) echo in > ${p.notes}/in; ${wait('ours')};; *) touch ${p.notes}/ours; ${wait('done')};; esac`,
  );
  const identity = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.invalid'];
  const committing = promisify(execFile)('git', [...identity, 'commit', '--allow-empty', '-m', 'Mine'], {
    cwd: p.repo,
    env: p.env,
  });
  await until(() => p.note('in'), 'the user’s hook');
  const landing = p.land(run, '--onto', 'release');
  await committing;
  p.write({ '../notes/done': '' });
  expect([(await landing).failed, p.subjects()[0]]).toEqual([[], 'Mine']);
});
