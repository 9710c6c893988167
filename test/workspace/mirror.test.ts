import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openRepository } from '../../src/workspace/git/repository.ts';
import { openMirror, receiveCommits } from '../../src/workspace/mirrors/mirror.ts';
import { loopProject } from '../support/loops.ts';

test('a commit that came without its files is fetched again, and one that is nowhere is an error', async () => {
  const p = loopProject();
  p.origin();
  const place = await openMirror(p.root, p.bare, p.env, false);
  p.write({ 'later.txt': 'later' });
  p.commit();
  const commit = p.git('rev-parse', 'HEAD');
  p.git('push', '-q', 'origin', `HEAD:refs/pawl/run/${commit.slice(0, 12)}`);
  const input = `${p.git('cat-file', 'commit', commit)}\n`;
  const written = execFileSync('git', ['hash-object', '-t', 'commit', '-w', '--stdin'], { cwd: place.checkout, input });
  expect(String(written).trim()).toBe(commit);

  const repository = await openRepository(place, p.env);
  await receiveCommits(repository, ['run'], [commit]);
  expect(await repository.git.text(['show', `${commit}:later.txt`])).toBe('later');
  await expect(receiveCommits(repository, ['run'], ['1'.repeat(40)])).rejects.toThrow('no longer on origin');
});
