// The script of the GitHub Action, in a checkout like the one that actions/checkout makes for a pull request.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { NEW_EXPECTATION, RIGHT, shellProject } from '../support/outside.ts';
import { ROOT } from '../support/project.ts';

function pullRequest(files) {
  const p = shellProject(RIGHT);
  p.git('checkout', '-qb', 'topic');
  p.commit(files);
  p.git('checkout', '-q', 'main');
  p.commit({ later: '' });
  p.git('checkout', '-q', '--detach');
  p.git('-c', 'user.name=GitHub', '-c', 'user.email=github@example.invalid', 'merge', '-q', '--no-edit', 'topic');
  const act = (more = {}) => {
    const env = {
      ...p.env,
      ACTION_CHECK: '',
      ACTION_SETUP: '',
      ACTION_NEEDS_HUMAN: 'fail',
      ACTION_BASE: p.git('rev-parse', 'main'),
      ACTION_HEAD: p.git('rev-parse', 'topic'),
      ACTION_FROM_FORK: 'false',
      GITHUB_STEP_SUMMARY: path.join(p.notes, 'summary'),
      GITHUB_OUTPUT: path.join(p.notes, 'output'),
      ...more,
    };
    const { status, stdout, stderr } = spawnSync('bash', [path.join(ROOT, 'action/check.sh')], {
      cwd: p.repo,
      env,
      encoding: 'utf8',
    });
    const commands = stdout.replace(/^::stop-commands::(\w+)\n.*^::\1::\n/ms, '').trim();
    return { status, stderr, commands: commands.split('\n') };
  };
  return { p, act };
}

test('a failure becomes an annotation and a summary, and what the code prints is no command', () => {
  const { p, act } = pullRequest({ 'src/b': 'broken\n' });
  const check = 'printf "Error: 100%%\\n::add-mask::x\\n"; grep -q old src/b';
  expect(act({ ACTION_CHECK: `true\r\n\n${check}\n`, ACTION_FROM_FORK: 'true' })).toEqual({
    status: 1,
    stderr: '',
    commands: [expect.stringMatching(/^::error title=[^:]+::.*100%25%0A::add-mask::x/)],
  });
  expect([p.note('output'), p.note('summary')]).toEqual([
    'outcome=failed\n',
    expect.stringMatching(/^## pawl check: failed.*1 file/s),
  ]);
});

test('a concern fails the job unless the workflow says otherwise, and another event is refused', () => {
  const { act } = pullRequest(NEW_EXPECTATION);
  const { status, commands } = act();
  expect([status, commands]).toEqual([
    3,
    expect.arrayContaining([expect.stringMatching(/^::warning file=test\/b\.sh,/)]),
  ]);
  expect(act({ ACTION_NEEDS_HUMAN: 'pass' }).status).toBe(0);
  expect(act({ ACTION_BASE: '' })).toMatchObject({ status: 2, commands: [expect.stringContaining('pull_request')] });
  expect(act({ ACTION_HEAD: 'f'.repeat(40) })).toMatchObject({
    status: 2,
    commands: [expect.stringContaining('fetch-depth')],
  });
});
