// Repositories in which an agent cannot see any commit after the run's base.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { objectFormatOf } from '../../core/git/object-format.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { Env } from '../../process/which.ts';
import { readIfExists, removeTree } from '../files.ts';
import { configFlags, gitIn } from '../git/git.ts';
import { writeEmptyTree } from '../git/objects.ts';
import { openRepository, type Repository } from '../git/repository.ts';

/** How many commits of history an agent can read. */
const DEPTH = 50;

export async function initBare(gitDir: string, env: Env, format = 'sha1'): Promise<void> {
  fs.mkdirSync(gitDir, { recursive: true });
  await gitIn(gitDir, env).run(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
}

/**
 * Creates a repository in `gitDir` with only `base` and its latest ancestors. It has no remote that leads back to
 * `source`.
 */
export async function createIsolatedRepository(source: Repository, base: string, gitDir: string): Promise<Repository> {
  await initBare(gitDir, source.env, objectFormatOf(base));
  const repository = await openRepository({ checkout: source.checkout, gitDir }, source.env);
  const quiet = ['--quiet', '--no-tags', '--no-write-fetch-head', '--update-shallow', `--depth=${DEPTH}`];
  const settings = configFlags(['protocol.version=2', 'protocol.file.allow=always']);
  await repository.git.run([...settings, 'fetch', ...quiet, source.gitDir, `${base}:refs/pawl/base`]);
  fs.mkdirSync(path.join(gitDir, 'info'), { recursive: true });
  for (const name of ['exclude', 'attributes'])
    fs.writeFileSync(path.join(gitDir, 'info', name), readIfExists(path.join(source.gitDir, 'info', name)) ?? '');
  const lfsStorage = path.join(source.gitDir, 'lfs');
  if (fs.existsSync(lfsStorage)) await repository.git.run(['config', 'lfs.storage', lfsStorage]);
  return repository;
}

/** A repository with one empty commit, for a run whose agent must see no code. */
export async function blankRepository(
  home: string,
  checkout: string,
  env: Env,
): Promise<{ repository: Repository; base: Snapshot }> {
  const gitDir = path.join(home, 'blank.git');
  if (!fs.existsSync(gitDir)) {
    const draft = `${gitDir}.${randomUUID()}`;
    await initBare(draft, env);
    // The rename fails if another process has created the repository first, which is fine.
    await fs.promises.rename(draft, gitDir).catch(() => removeTree(draft));
  }
  const repository = await openRepository({ checkout, gitDir }, env);
  const tree = await writeEmptyTree(repository);
  // A fixed author and time give the same commit id on every machine.
  const signature = 'pawl <pawl@localhost> 0 +0000';
  const input = `tree ${tree}\nauthor ${signature}\ncommitter ${signature}\n\nNothing\n`;
  const commit = await repository.git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
  return { repository, base: { tree, commit } };
}
