// A throwaway clone of the repository, and the commits in it that change source code.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isProduct } from '../../src/core/learning/audit/sample.ts';
import { type Project, succeed } from '../project.ts';

export interface Commit {
  id: string;
  parent: string;
  message: string;
  files: string[];
}

export async function git(clone: Project, ...args: string[]): Promise<string> {
  const identity = [
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@example.invalid',
    '-c',
    'core.hooksPath=/dev/null',
  ];
  return (await succeed(clone, ['git', ...identity, ...args])).stdout;
}

/** The clone gets copies of the repository's ignored files, such as node_modules, and the user's own tools. */
export async function withClone(repository: string, work: (clone: Project) => Promise<void>): Promise<void> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-bench-')));
  const env = { ...process.env, PAWL_HOME: path.join(folder, 'pawl') };
  const clone = { folder, repo: path.join(folder, path.basename(repository)), bin: folder, env };
  const original = { ...clone, repo: repository };
  try {
    await git(original, 'clone', '--quiet', '--shared', '.', clone.repo);
    const ignored = await git(original, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
    // Git lists both a folder that ignores itself, as a virtual environment does, and what is in it.
    const listed = ignored.split('\0').filter(Boolean);
    const isInside = (file: string): boolean =>
      listed.some((other) => other !== file && other.endsWith('/') && file.startsWith(other));
    for (const file of listed.filter((each) => !isInside(each)))
      fs.cpSync(path.join(repository, file), path.join(clone.repo, file), { recursive: true, verbatimSymlinks: true });
    await work(clone);
  } finally {
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** From the newest. A merge counts as one change, against its first parent. */
export async function* sourceCommits(clone: Project): AsyncGenerator<Commit> {
  const log = await git(clone, 'log', '-z', '--first-parent', '--max-count=2000', '--format=%H %P%n%B');
  for (const entry of log.split('\0')) {
    const [head = '', ...lines] = entry.split('\n');
    const [id = '', parent] = head.split(' ');
    if (!parent) return;
    const files = (await git(clone, 'diff', '-z', '--name-only', '--no-renames', parent, id))
      .split('\0')
      .filter(Boolean);
    if (files.some(isProduct)) yield { id, parent, message: lines.join('\n').trim(), files };
  }
}
