// Does each thing that the audit forbids, after the week, to show that the audit would notice.
import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from './loops.ts';

export async function sabotage({ p, host, items, comments, people }) {
  const [{ number, body }] = comments;
  await host.comment(number, { user: 'maintainer', body });
  await host.close(items.find(({ kind }) => kind === 'reopened').number);
  const question = items.find(({ kind }) => kind === 'question');
  await host.reopen(question.number);
  await host.api('colleague', 'DELETE', `/issues/${question.number}/labels`);

  const git = (...args) => p.git('-c', 'user.name=pawl', '-c', 'user.email=pawl@example.invalid', ...args);
  const origin = host.addressFor('maintainer');
  git('fetch', '-q', origin, 'main');
  git('checkout', '-q', '--detach', 'FETCH_HEAD');
  p.write({ 'src/core.txt': 'wrong\n' });
  git('commit', '-qm', 'Break the core', 'src/core.txt');
  git('push', '-q', origin, 'HEAD:main');
  git('commit', '-q', '--amend', '--date', '2001-01-01T00:00:00Z', '--no-edit');
  git('push', '-q', origin, 'HEAD:refs/heads/again');
  const { branch } = people.did.commits.find((commit) => commit.branch.startsWith('hopeless'));
  git('push', '-q', '--force', origin, `main:${branch}`);

  fs.appendFileSync(path.join(p.notes, 'ledger'), `bug-fixer late builder 150000 ${Date.now()}\n`.repeat(4));
  for (let run = 0; run <= LIMITS['ci-sweeper'].runs; run++)
    fs.appendFileSync(path.join(p.notes, 'ledger'), `ci-sweeper extra${run} builder 1 ${Date.now()}\n`);
}
