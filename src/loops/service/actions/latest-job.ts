// The record of the latest job that ran pawl. It is a ref on `origin`, which outlasts the cache. The ref points to an
// empty commit, whose hash is the job's id.

import { randomUUID } from 'node:crypto';
import type { Git } from '../../../workspace/git/git.ts';

const REF = 'refs/pawl-workflow/latest-job';
const IDENTITY = {
  GIT_AUTHOR_NAME: 'pawl',
  GIT_AUTHOR_EMAIL: 'pawl@localhost',
  GIT_COMMITTER_NAME: 'pawl',
  GIT_COMMITTER_EMAIL: 'pawl@localhost',
};

export async function readLatestJob(git: Git): Promise<string | undefined> {
  const lines = (await git.text(['ls-remote', 'origin', REF])).split('\n');
  return lines.find((line) => line.endsWith(`\t${REF}`))?.split('\t')[0];
}

/** Returns the new job's id. Fails if another job has been recorded since `previous`. */
export async function recordJob(git: Git, previous: string | undefined): Promise<string> {
  const tree = await git.text(['mktree']);
  const id = await git.text(['commit-tree', '-m', `Job ${randomUUID()}`, tree], { env: IDENTITY });
  const lease = `--force-with-lease=${REF}:${previous ?? ''}`;
  await git.run(['push', '--quiet', '--no-follow-tags', '--no-signed', lease, 'origin', `${id}:${REF}`]);
  return id;
}
