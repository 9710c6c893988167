import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { projectKey } from '../../core/git/repository-id.ts';
import type { Origin } from '../../core/goal/goal.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { readIfExists } from '../files.ts';
import { type Git, gitIn } from './git.ts';

/** The objects and refs of the user's repository. Commands run through `git` here never touch a checkout. */
export interface Repository {
  checkout: string;
  gitDir: string;
  /** The key under which the repository's loops are stored. */
  project: string;
  env: Env;
  git: Git;
  /**
   * The folder that `git` writes new objects to. This is the repository's own, unless `withObjectFolder` set another.
   */
  objects: string;
  /**
   * The author and committer of pawl's commits, as git variables. This is the user, if git knows their name and email.
   */
  identity: Env;
  /** The user's global ignore rules. */
  excludes: string;
  /** The names of git-crypt's filters, where the user has unlocked the repository. */
  cryptFilters: string[];
  /** Worktrees get git-crypt's files still encrypted, because untrusted code runs in them. */
  locked?: boolean;
}

/** Never part of a change, even if the repository does not ignore them. */
const NEVER_COMMITTED = [
  'node_modules',
  '.venv',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '*.egg-info/',
];

const SETTINGS = '^(user\\.(name|email)|core\\.excludesfile|filter\\.git-crypt.*\\.smudge)$';

/** Runs git in the git folder. No .gitattributes applies there, so a change cannot hide itself from a diff. */
export function gitInGitDir(gitDir: string, env: Env, extraEnv?: Env): Git {
  return gitIn(gitDir, env, [`--git-dir=${gitDir}`], extraEnv);
}

export function requireRepositoryExists({ checkout, gitDir }: Pick<Repository, 'checkout' | 'gitDir'>): void {
  if (fs.existsSync(gitDir)) return;
  throw new OutsideError(
    `The repository of this run is no longer at ${checkout}. If you moved it, run pawl in its new place.`,
  );
}

export async function openRepository(
  { checkout, gitDir, remote }: Pick<Origin, 'checkout' | 'gitDir' | 'remote'>,
  env: Env,
): Promise<Repository> {
  requireRepositoryExists({ checkout, gitDir });
  const git = gitInGitDir(gitDir, env);
  const pairs = await git.list(['config', '-z', '--type=path', '--get-regexp', SETTINGS], { allow: [1] });
  const config = Object.fromEntries(pairs.map((pair) => pair.split('\n')));
  const name = config['user.name'] || 'pawl';
  const email = config['user.email'] || 'pawl@localhost';
  const configHome = env.XDG_CONFIG_HOME || path.join(env.HOME ?? os.homedir(), '.config');
  const excludesFile = path.resolve(checkout, config['core.excludesfile'] ?? path.join(configHome, 'git', 'ignore'));
  return {
    checkout,
    gitDir,
    env,
    git,
    objects: path.join(gitDir, 'objects'),
    identity: {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    },
    excludes: readIfExists(excludesFile) ?? '',
    cryptFilters: Object.keys(config).flatMap((key) => /^filter\.(.*)\.smudge$/.exec(key)?.[1] ?? []),
    project: projectKey({ gitDir, remote }),
  };
}

/**
 * The same repository, but new objects are written to `folder`. Only `copyCommit` brings them into the user's
 * repository.
 */
export function withObjectFolder(repository: Repository, folder: string): Repository {
  const { gitDir, env } = repository;
  const alternates = path.join(folder, 'info', 'alternates');
  const borrowed = `${path.join(gitDir, 'objects')}\n`;
  if (readIfExists(alternates) !== borrowed) {
    fs.mkdirSync(path.dirname(alternates), { recursive: true });
    fs.writeFileSync(alternates, borrowed);
  }
  return { ...repository, objects: folder, git: gitInGitDir(gitDir, env, { GIT_OBJECT_DIRECTORY: folder }) };
}

/** The reverse of `withObjectFolder`. */
export function withoutObjectFolder(repository: Repository): Repository {
  const { gitDir, env } = repository;
  return { ...repository, objects: path.join(gitDir, 'objects'), git: gitInGitDir(gitDir, env) };
}

/**
 * The git folder of this checkout. A linked worktree has its own git folder, with its settings and git-crypt's keys.
 */
export function checkoutGitDir({ checkout, gitDir }: Repository): string {
  const pointer = /^gitdir: (.*)/.exec(readIfExists(path.join(checkout, '.git')) ?? '')?.[1];
  const own = pointer && path.join(gitDir, 'worktrees', path.basename(pointer));
  return own && fs.existsSync(own) ? own : gitDir;
}

/** The text of an ignore file with the user's global rules, pawl's own rules, and exactly these `paths`. */
export function excludesWith(repository: Repository, paths: readonly string[]): string {
  const literal = paths.map(
    (file) => `/${file.replace(/[\\*?[\] !#]/g, '\\$&').replace(/[\r\n\udc80-\udcff]/gu, '?')}`,
  );
  return `${[repository.excludes, ...NEVER_COMMITTED, ...literal].join('\n')}\n`;
}
