import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { fetchRef } from '../../src/workspace/git/remote.ts';
import { openRepository } from '../../src/workspace/git/repository.ts';
import { OriginError, openMirror, receiveCommits } from '../../src/workspace/mirrors/mirror.ts';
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

test('a ref that origin lacks is told apart from an origin that cannot be reached', async () => {
  const p = loopProject();
  p.origin();
  const place = await openMirror(p.root, p.bare, p.env, false);
  const repository = await openRepository(place, p.env);
  p.git('push', '-q', 'origin', 'HEAD:refs/heads/there', 'HEAD:refs/other/refs/heads/missing');
  expect(await fetchRef(repository, 'refs/heads/there')).toMatchObject({ commit: p.git('rev-parse', 'HEAD') });
  expect(await fetchRef(repository, 'refs/heads/missing')).toBeUndefined();
  p.git(`--git-dir=${p.bare}`, 'symbolic-ref', 'HEAD', 'refs/heads/missing');
  expect(await openMirror(p.root, p.bare, p.env, true)).toEqual(place);

  fs.renameSync(p.bare, `${p.bare}.moved`);
  await expect(fetchRef(repository, 'refs/heads/missing')).rejects.toThrow('git fetch failed');
  await expect(openMirror(p.root, p.bare, p.env, true)).rejects.toBeInstanceOf(OriginError);
});
