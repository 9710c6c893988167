// Finds the address of a submodule, and whether a commit can be fetched from there.

import fs from 'node:fs';
import path from 'node:path';
import { objectFormatOf } from '../../core/git/object-format.ts';
import { isInside } from '../../core/shared/paths.ts';
import { realPath, withTempFolder } from '../files.ts';
import { gitIn } from '../git/git.ts';
import type { Worktree } from '../worktrees/worktree.ts';

/** The user's own checkout of the submodule, if they have initialized it. */
export function findUserClone({ repository }: Worktree, folder: string): string | undefined {
  const userClone = path.join(repository.checkout, folder);
  return fs.existsSync(path.join(userClone, '.git')) ? userClone : undefined;
}

/** The address that the worktree's .gitmodules gives for `folder`, if any. A relative address is resolved. */
export async function listedUrl({ repository, root }: Worktree, folder: string): Promise<string | undefined> {
  const { git, checkout } = repository;
  const settings = await git.list(['config', '-z', '--file', path.join(root, '.gitmodules'), '--list'], {
    allow: [1, 128],
  });
  const name = settings.find((line) => line.endsWith(`.path\n${folder}`))?.replace(/path\n.*$/s, '');
  const url = name && settings.find((line) => line.startsWith(`${name}url\n`))?.split('\n')[1];
  if (!url || !/^\.\.?\//.test(url)) return url;
  const parent = (await git.text(['config', 'remote.origin.url'], { allow: [1] })) || checkout;
  const [, host = '', location = ''] = /^(\w+:\/\/[^/]*|[^/]*:)?(.*)$/s.exec(parent) ?? [];
  return host + path.posix.join(location, url);
}

/** The submodule's address. The user's own setting takes priority over .gitmodules, as it does for git. */
export async function findSubmoduleUrl(worktree: Worktree, folder: string): Promise<string | undefined> {
  const userClone = findUserClone(worktree, folder);
  const own =
    userClone &&
    (await gitIn(userClone, worktree.repository.env).text(['config', 'remote.origin.url'], { allow: [1] }));
  return own || listedUrl(worktree, folder);
}

/** Whether someone who clones the project could get `commit`. A commit in the user's own clone alone is not enough. */
export async function isUpstream(
  worktree: Worktree,
  folder: string,
  url: string | undefined,
  commit: string,
): Promise<boolean> {
  const { env } = worktree.repository;
  const userClone = findUserClone(worktree, folder);
  const holders = ['for-each-ref', '--count=1', `--contains=${commit}`, 'refs/remotes'];
  if (userClone && (await gitIn(userClone, env).text(holders, { allow: [128, 129] }))) return true;
  const location = url?.replace(/^file:\/\//, '');
  if (!url || !location || (!location.includes(':') && !path.isAbsolute(location))) return false;
  if (path.isAbsolute(location) && isInside(realPath(location), realPath(worktree.slot))) return false;
  return withTempFolder(async (empty) => {
    const git = gitIn(empty, env);
    await git.run(['init', '--quiet', '--bare', '--template=', `--object-format=${objectFormatOf(commit)}`]);
    const { code } = await git.run(['fetch', '--quiet', '--depth=1', '--', url, commit], { allow: [-1, 1, 128] });
    return code === 0;
  });
}
