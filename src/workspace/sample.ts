import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../process/which.ts';
import { gitIn } from './git.ts';

/** Makes a new repository with these files in one commit. */
export async function createRepository(folder: string, files: Record<string, string>, env: Env): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  const git = gitIn(folder, env, ['-c', 'user.name=pawl', '-c', 'user.email=pawl@localhost']);
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await git.run(['add', '--all']);
  await git.run(['commit', '--quiet', '--message', 'Add the sample']);
}
