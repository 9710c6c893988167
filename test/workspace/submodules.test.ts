import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { item, loopProject } from '../support/loops.ts';
import { project } from '../support/project.ts';

const FIX = 'fix add mul neg';
const ALL = ['src/add.js', 'src/mul.js', 'src/neg.js'];
const LOCAL = ['-c', 'protocol.file.allow=always'];

function withSubmodule() {
  const p = loopProject();
  const upstream = project({ data: 'old\n' }, { sample: {} });
  p.git(...LOCAL, 'submodule', '-q', 'add', upstream.repo, 'vendor/lib');
  p.commit();
  return { p, upstream };
}

test.each([
  ['edits', 'echo new > vendor/lib/data; echo more > vendor/lib/added'],
  ['a commit', 'cd vendor/lib; echo new > data; echo more > added; git add .; git commit -qm mine'],
])('%s in a submodule go to a person, as a patch that applies', async (_, script) => {
  const { p } = withSubmodule();
  const agent = p.agent(`${FIX}; [ $CALL = 1 ] || exit 0; ${script}`);
  const run = await p.quick(agent);
  expect([run.outcome, run.approval, agent.calls()]).toEqual(['needs-human', undefined, 1]);
  execSync(/To get it: (.*)/.exec(run.reason)[1], { cwd: p.repo, env: p.env });
  expect([p.read('vendor/lib/data'), p.read('vendor/lib/added')]).toEqual(['new\n', 'more\n']);
  expect(await p.json(['resume', run.id])).toMatchObject({ outcome: 'met', files: ALL });
});

test('a loop pushes no pointer to a commit that only its worktree has', async () => {
  const { p } = withSubmodule();
  p.origin('topic');
  const agent = p.agent(`${FIX}; cd vendor/lib; echo new > data; git commit -qam mine`);
  p.loop('fix', p.fixer(agent, p.source(item('1', { branch: 'topic' }))));
  expect([await p.outcomes('fix'), p.tip('topic')]).toEqual([['needs-human'], p.tip('main')]);
});

test('a move to a newer commit of its upstream is delivered', async () => {
  const { p, upstream } = withSubmodule();
  upstream.commit({ data: 'newer\n' });
  const agent = p.agent('cd vendor/lib; git fetch -q origin && git checkout -q origin/main');
  const run = await p.goal(agent, '--check', 'grep newer vendor/lib/data');
  expect(run).toMatchObject({ outcome: 'met', files: ['vendor/lib'] });
  expect(p.git('rev-parse', `${run.commit}:vendor/lib`)).toBe(upstream.git('rev-parse', 'HEAD'));
});

test('a new submodule is delivered if others can get it', async () => {
  const p = project();
  const upstream = project({ data: 'old\n' }, { sample: {} });
  const run = await p.goal(
    p.agent(`git ${LOCAL.join(' ')} submodule add ${upstream.repo} lib`),
    '--check',
    'grep old lib/data',
  );
  expect(run).toMatchObject({ outcome: 'met', files: ['.gitmodules', 'lib'] });
});

test.each([
  ['removed', 'git rm -q vendor/lib', '! test -e vendor/lib', ['.gitmodules', 'vendor/lib']],
  [
    'made ordinary files',
    'rm -rf vendor/lib/.git .gitmodules',
    'test -f vendor/lib/data -a ! -e .gitmodules',
    ['.gitmodules', 'vendor/lib', 'vendor/lib/data'],
  ],
])('a submodule that is %s is delivered so', async (_, script, check, files) => {
  const { p } = withSubmodule();
  expect(await p.goal(p.agent(script), '--check', check)).toMatchObject({ outcome: 'met', files });
});

test('a submodule that is named like a secret file may be staged', async () => {
  const { p, upstream } = withSubmodule();
  p.git(...LOCAL, 'submodule', '-q', 'add', upstream.repo, 'credentials');
  expect(await p.quick(p.agent(FIX))).toMatchObject({ outcome: 'met', files: ALL });
});

test('what set-up and the checks write in a submodule is no work of the agent’s', async () => {
  const { p } = withSubmodule();
  const build = 'date +%N > vendor/lib/built.o';
  const run = await p.quick(
    p.agent(`${FIX}; ${build}`),
    '--check',
    `${build}; test -f vendor/lib/config.h`,
    '--setup',
    'touch vendor/lib/config.h',
  );
  expect(run).toMatchObject({ outcome: 'met', files: ALL });
});

test('edits in a submodule outside the scope are undone, and none of its settings runs a program', async () => {
  const { p } = withSubmodule();
  const agent = p.agent(`${FIX}; cd vendor/lib; git config filter.x.clean "touch $NOTES/ran; cat"
    echo '* filter=x' > .gitattributes; echo new > data`);
  const run = await p.quick(agent, '--allow', 'src', '--check', 'grep old vendor/lib/data');
  expect(run).toMatchObject({ outcome: 'met', outOfScope: ['vendor/lib/.gitattributes', 'vendor/lib/data'] });
  expect(fs.existsSync(`${p.notes}/ran`)).toBe(false);
});
