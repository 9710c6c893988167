import fs from 'node:fs';
import path from 'node:path';
import { errorMessage } from '../core/errors.ts';
import type { Env } from '../process/which.ts';
import { removeTree } from './files.ts';
import { type Git, gitIn } from './git.ts';

/** The submodules in the index of `git`, whose files are at `root`. */
export async function listSubmodules(git: Git, root: string): Promise<{ folder: string; commit: string }[]> {
  if (!fs.existsSync(path.join(root, '.gitmodules'))) return [];
  const entries = (await git.list(['ls-files', '-z', '--stage'])).filter((entry) => entry.startsWith('160000'));
  return entries.map((entry) => ({
    folder: entry.slice(entry.indexOf('\t') + 1),
    commit: entry.split(' ')[1] as string,
  }));
}

/**
 * Fills the submodules under `root`, and theirs. Each is cloned from its twin under `source`, the user's checkout,
 * which needs no network and writes none of their configuration. Returns what could not be filled, and why.
 */
export async function fillSubmodules(git: Git, root: string, source: string, env: Env): Promise<string[]> {
  const problems: string[] = [];
  for (const { folder, commit } of await listSubmodules(git, root)) {
    const [from, to] = [path.join(source, folder), path.join(root, folder)];
    try {
      await removeTree(to);
      const origin = fs.existsSync(path.join(from, '.git'))
        ? ['--shared', '--', from]
        : ['--', await urlOf(git, root, source, folder)];
      await gitIn(root, env).run(['clone', '--quiet', '--no-checkout', ...origin, to]);
      const inner = gitIn(to, env);
      await inner.run(['checkout', '--quiet', '--detach', commit]);
      problems.push(...(await fillSubmodules(inner, to, from, env)));
    } catch (error) {
      await removeTree(to);
      fs.mkdirSync(to, { recursive: true });
      problems.push(
        `The submodule ${folder} is empty (${errorMessage(error)}). In your checkout, run: git submodule update --init --recursive`,
      );
    }
  }
  return problems;
}

async function urlOf(git: Git, root: string, source: string, folder: string): Promise<string> {
  const settings = await git.list(['config', '-z', '--file', path.join(root, '.gitmodules'), '--list']);
  const name = settings.find((line) => line.endsWith(`.path\n${folder}`))?.replace(/path\n.*$/s, '');
  const url = settings.find((line) => line.startsWith(`${name}url\n`))?.split('\n')[1] ?? '';
  if (!/^\.\.?\//.test(url)) return url;
  const parent = (await git.text(['config', 'remote.origin.url'], { allow: [1] })) || source;
  const [, host = '', location = ''] = /^(\w+:\/\/[^/]*|[^/]*:)?(.*)$/s.exec(parent) ?? [];
  return host + path.posix.join(location, url);
}
