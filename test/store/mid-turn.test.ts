// The fixture is the store of pawl at 84a8bff, killed in its first turn. Its worktrees were linked to the user's repository.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { execute, ON_POSTGRES } from '../support/database.ts';
import { project } from '../support/project.ts';

test.skipIf(ON_POSTGRES)(
  'a run that was left in a linked worktree resumes with its work, in a private repository',
  async () => {
    const p = project({ 'list.txt': 'start\n' }, { sample: {}, commit: false });
    Object.assign(p.env, { GIT_AUTHOR_DATE: '2026-01-01T00:00:00Z', GIT_COMMITTER_DATE: '2026-01-01T00:00:00Z' });
    p.commit();
    const dump = fs.readFileSync(path.join(import.meta.dirname, 'fixtures', 'format-3-mid-turn.sql'), 'utf8');
    execute(p, dump.replaceAll('/sample/', `${p.root}/`));
    const slot = '../home/pawl/worktrees/59c57b3567/uHSOUP';
    p.git('worktree', 'add', '-q', '--detach', `${slot}/tree/repo`);
    p.write({
      [`${slot}/lease`]: 'q83n',
      [`${slot}/admin`]: `${p.repo}/.git/worktrees/repo`,
      [`${slot}/index`]: fs.readFileSync(`${p.repo}/.git/worktrees/repo/index`),
      [`${slot}/excludes`]: 'node_modules\n',
      [`${slot}/tree/repo/list.txt`]: 'start\none\n',
      '../notes/agent.sh': 'git branch stray && echo two >> list.txt',
    });

    const run = await p.json(['resume', 'q83n']);
    expect(run).toMatchObject({ outcome: 'met', turns: 1, usage: { tokens: 100, costUsd: 0.5 } });
    expect(p.at(run.branch, 'list.txt')).toBe('start\none\ntwo');
    expect([p.git('branch', '--list', 'stray'), p.git('worktree', 'list').split('\n').length]).toEqual(['', 1]);
  },
);
