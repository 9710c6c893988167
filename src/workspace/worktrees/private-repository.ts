// The private repository is the `.git` that agents and checks see in a worktree. It has its own refs, stash, settings
// and hooks, and borrows the user's objects. Commands can write anything there, so pawl never runs git in it and
// follows no link in it.

import fs from 'node:fs';
import path from 'node:path';
import { objectFormatOf } from '../../core/git/object-format.ts';
import { withoutLogin } from '../../core/git/repository-id.ts';
import { configText, type GitSetting, isInherited } from '../../core/git/settings.ts';
import { copyIndex, readIfExists, removeTree } from '../files.ts';
import { toBytes } from '../git/path-bytes.ts';
import { checkoutGitDir, gitInGitDir, type Repository } from '../git/repository.ts';
import { excludesFile, indexFile, type Worktree } from './worktree.ts';

/** The files that an unfinished merge, rebase or bisection leaves in a git folder. */
const OPERATIONS = /\.lock$|^(MERGE_\w+|CHERRY_PICK_HEAD|REVERT_HEAD|REBASE_HEAD|BISECT_\w+|rebase-\w+|sequencer)$/;

function alternatesText({ gitDir, objects }: Repository): string {
  return [...new Set([objects, path.join(gitDir, 'objects')])].map((folder) => `${folder}\n`).join('');
}

/**
 * Replaces the private repository with a new one that has the user's current branches and tags. `fetchFrom` is an
 * address that it may fetch from.
 */
export async function createPrivateRepository(worktree: Worktree, commit: string, fetchFrom?: string): Promise<void> {
  const { repository, root } = worktree;
  const folder = path.join(root, '.git');
  const usersDir = checkoutGitDir(repository);
  const git = gitInGitDir(usersDir, repository.env);
  const [refs, settings] = await Promise.all([
    git.text([
      'for-each-ref',
      '--format=%(objectname) %(refname) %(symref)',
      'refs/heads',
      'refs/tags',
      'refs/remotes',
    ]),
    git.list(['config', '-z', '--list', '--show-scope']),
    removeTree(folder),
  ]);
  const write = (name: string, text: string): void => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), toBytes(text));
  };
  for (const name of ['refs/heads', 'refs/tags', 'hooks']) fs.mkdirSync(path.join(folder, name), { recursive: true });
  write('HEAD', `${commit}\n`);
  write('config', configText(privateSettings(worktree, localSettings(settings), commit, fetchFrom)));
  // A line with an empty third field is an ordinary ref. The others are symbolic refs, which cannot be packed.
  write('packed-refs', [...refs.matchAll(/^(\S+ [^ ]+) $/gm)].map(([, line]) => `${line}\n`).join(''));
  for (const [, name = '', target] of refs.matchAll(/^\S+ ([^ ]+) ([^ \n]+)$/gm)) write(name, `ref: ${target}\n`);
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) {
    const text = readIfExists(path.join(repository.gitDir, name));
    if (text !== undefined) write(name, text);
  }
  if (repository.cryptFilters.length > 0 && !repository.locked)
    fs.symlinkSync(path.join(usersDir, 'git-crypt'), path.join(folder, 'git-crypt'));
  // Written last, because `isIntact` takes this file as the sign that the repository is complete.
  write('objects/info/alternates', alternatesText(repository));
}

/**
 * The repository's own settings. `fields` alternate between a setting's scope and its key with its value. System and
 * global settings are skipped, because git reads them anyway.
 */
function localSettings(fields: readonly string[]): GitSetting[] {
  return fields.flatMap((field, at): GitSetting[] => {
    if (at % 2 === 0 || !['local', 'worktree'].includes(fields[at - 1] ?? '')) return [];
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(field) ?? [];
    return [[key, value]];
  });
}

function privateSettings(worktree: Worktree, users: GitSetting[], commit: string, fetchFrom?: string): GitSetting[] {
  const { identity, locked, checkout } = worktree.repository;
  const values = new Map(users);
  const promisor = users.find(([key, value]) => /^remote\..*\.promisor$/.test(key) && value === 'true')?.[0];
  const partialFrom = promisor && values.get(promisor.replace(/promisor$/, 'url'));
  const address = fetchFrom ?? partialFrom;
  const isSha256 = objectFormatOf(commit) === 'sha256';
  const settings = users.filter((setting) => isInherited(setting) && !(locked && setting[0].includes('.git-crypt')));
  settings.push(['core.repositoryformatversion', isSha256 ? '1' : '0']);
  if (isSha256) settings.push(['extensions.objectformat', 'sha256']);
  settings.push(
    ['core.excludesFile', excludesFile(worktree)],
    ['user.name', identity.GIT_AUTHOR_NAME ?? ''],
    ['user.email', identity.GIT_AUTHOR_EMAIL ?? ''],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  );
  if (address) settings.push(...fetchOnlyRemote(address.includes(':') ? address : path.resolve(checkout, address)));
  if (partialFrom) settings.push(['remote.origin.promisor', 'true']);
  return settings;
}

/**
 * A remote that cannot be pushed to. A partial clone needs it to fetch old files, and a submodule to fetch a newer
 * commit.
 */
function fetchOnlyRemote(address: string): GitSetting[] {
  return [
    ['remote.origin.url', withoutLogin(address)],
    ['remote.origin.fetch', '+refs/heads/*:refs/remotes/origin/*'],
    ['remote.origin.pushurl', '/dev/null'],
  ];
}

/** False if a command has replaced or broken the private repository, or if the user's repository has moved. */
function isIntact({ repository, root }: Worktree): boolean {
  const folder = path.join(root, '.git');
  return (
    fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === true &&
    readIfExists(path.join(folder, 'objects', 'info', 'alternates')) === alternatesText(repository)
  );
}

/**
 * Resets the private repository, so that commands see a clean `git status` at `commit`. The commit's files must already
 * be in the worktree and in pawl's index. Only call this while no process of the run is in the worktree.
 */
export async function setHead(worktree: Worktree, commit: string): Promise<void> {
  if (!isIntact(worktree)) await createPrivateRepository(worktree, commit);
  const folder = path.join(worktree.root, '.git');
  const stale = fs.readdirSync(folder).filter((name) => OPERATIONS.test(name) || name === 'HEAD' || name === 'index');
  for (const name of stale) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  fs.writeFileSync(path.join(folder, 'HEAD'), `${commit}\n`, { flag: 'wx' });
  copyIndex(indexFile(worktree), path.join(folder, 'index'));
}

/**
 * Copies the private repository to `target` if anyone has created a ref in it, and returns whether it did. The user's
 * own refs are all packed, so any loose ref is new.
 */
export function saveOwnRefs({ root, repository }: Worktree, target: string): boolean {
  const folder = path.join(root, '.git');
  const refs = path.join(folder, 'refs');
  const isOwn = (name: string): boolean => !name.startsWith('remotes') && fs.lstatSync(path.join(refs, name)).isFile();
  const names = fs.existsSync(refs) ? fs.readdirSync(refs, { recursive: true, encoding: 'utf8' }) : [];
  if (!names.some(isOwn)) return false;
  fs.cpSync(folder, target, { recursive: true, verbatimSymlinks: true });
  const alternates = path.join(target, 'objects', 'info', 'alternates');
  fs.rmSync(alternates, { force: true });
  fs.mkdirSync(path.dirname(alternates), { recursive: true });
  // Copy the run's object folder too. It is removed when the run ends, and a person's commits may depend on its
  // objects.
  const users = path.join(repository.gitDir, 'objects');
  const objects = repository.objects === users ? users : fs.mkdtempSync(path.join(target, 'objects-'));
  if (objects !== users) fs.cpSync(repository.objects, objects, { recursive: true });
  fs.writeFileSync(alternates, alternatesText({ ...repository, objects }));
  return true;
}
