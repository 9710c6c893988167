import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { OutsideError } from '../core/errors.ts';
import type { Origin } from '../core/goal.ts';
import { projectOf } from '../core/project.ts';
import type { Env } from '../process/which.ts';
import { type Git, gitIn } from './git.ts';

/** The user's repository, as objects and refs. Nothing done through `git` here touches a checkout. */
export interface Repository {
  checkout: string;
  gitDir: string;
  /** What its loops are kept under. */
  project: string;
  env: Env;
  git: Git;
  /** Who pawl's commits are by: the user, where git knows them. */
  identity: Env;
  /** The user's global ignore rules. */
  excludes: string;
}

/** Never part of a change, whether or not a repository thought of ignoring them. */
const NEVER_COMMITTED = [
  'node_modules',
  '.venv',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '*.egg-info/',
];

export async function openRepository(
  { checkout, gitDir, remote }: Pick<Origin, 'checkout' | 'gitDir' | 'remote'>,
  env: Env,
): Promise<Repository> {
  if (!fs.existsSync(gitDir)) throw new OutsideError(`The repository of this run is no longer at ${checkout}.`);
  // In the git folder no .gitattributes applies, so a change cannot hide itself from a diff.
  const git = gitIn(gitDir, env, [`--git-dir=${gitDir}`]);
  const pairs = await git.list(
    ['config', '-z', '--type=path', '--get-regexp', '^(user\\.(name|email)|core\\.excludesfile)$'],
    { allow: [1] },
  );
  const config = Object.fromEntries(pairs.map((pair) => pair.split('\n')));
  const [name, email] = [config['user.name'] || 'pawl', config['user.email'] || 'pawl@localhost'];
  const configHome = env.XDG_CONFIG_HOME || path.join(env.HOME ?? os.homedir(), '.config');
  const excludesFile = path.resolve(checkout, config['core.excludesfile'] ?? path.join(configHome, 'git', 'ignore'));
  const identity = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
  const excludes = fs.statSync(excludesFile, { throwIfNoEntry: false })?.isFile()
    ? fs.readFileSync(excludesFile, 'utf8')
    : '';
  return { checkout, gitDir, env, git, identity, excludes, project: projectOf({ gitDir, remote }) };
}

/** The text of an ignore file that also leaves out exactly these paths. */
export function excludesWith(repository: Repository, paths: readonly string[]): string {
  const literal = paths.map((file) => `/${file.replace(/[\\*?[\] !#]/g, '\\$&').replaceAll('\n', '?')}`);
  return `${[repository.excludes, ...NEVER_COMMITTED, ...literal].join('\n')}\n`;
}
