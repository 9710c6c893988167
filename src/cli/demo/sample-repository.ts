// Small repositories for the demos.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import { gitIn } from '../../workspace/git/git.ts';

type Files = Record<string, string>;

/** Makes a repository with one commit of `files`. */
export async function createRepository(root: string, files: Files, env: Env): Promise<void> {
  fs.mkdirSync(root, { recursive: true });
  await gitIn(root, env).run(['init', '--quiet', '--initial-branch=main']);
  await commit(root, files, env);
}

/** Like `createRepository`, and adds a bare `origin` that also has `branches`, each one commit ahead of main. */
export async function createRepositoryWithOrigin(
  root: string,
  origin: string,
  files: Files,
  branches: Record<string, Files>,
  env: Env,
): Promise<void> {
  await createRepository(root, files, env);
  const git = gitIn(root, env);
  for (const [branch, more] of Object.entries(branches)) {
    await git.run(['checkout', '--quiet', '-b', branch]);
    await commit(root, more, env);
    await git.run(['checkout', '--quiet', 'main']);
  }
  await git.run(['clone', '--quiet', '--bare', root, origin]);
  await git.run(['remote', 'add', 'origin', origin]);
}

async function commit(root: string, files: Files, env: Env): Promise<void> {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  const git = gitIn(root, env, ['-c', 'user.name=pawl', '-c', 'user.email=pawl@localhost']);
  await git.run(['add', '--all', '--force']);
  await git.run(['commit', '--quiet', '--message=A sample']);
}
