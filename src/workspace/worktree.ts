// A slot's worktree. pawl stages through an index of its own and names the git folder outright, so nothing that an
// agent does with git (commits, branches, locks, a deleted .git) changes what a checkpoint holds.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyIndex, removeTree } from './files.ts';
import { type Git, gitError, gitIn } from './git.ts';
import { adminFolderOf, emptySlot } from './pool.ts';
import { excludesWith, type Repository } from './repository.ts';
import { stageAll } from './stage.ts';

const ADD_TRIES = 8;
/** What an unfinished merge, rebase or bisection leaves in a worktree's git folder. */
const OPERATIONS = /\.lock$|^(MERGE_\w+|CHERRY_PICK_HEAD|REVERT_HEAD|REBASE_HEAD|BISECT_\w+|rebase-\w+|sequencer)$/;

export interface Worktree {
  repository: Repository;
  slot: string;
  root: string;
  /** Its folder inside the repository's git folder. */
  admin: string;
  git: Git;
}

/** The worktree in a slot, if it is whole. */
export function openWorktree(repository: Repository, slot: string): Worktree | undefined {
  const [root, admin] = [rootOf(repository, slot), adminFolderOf(slot)];
  if (!admin || !fs.existsSync(root)) return undefined;
  const settings = [`core.excludesFile=${path.join(slot, 'excludes')}`, 'core.sparseCheckout=false', 'core.bare=false'];
  const options = [`--git-dir=${admin}`, `--work-tree=${root}`, ...settings.flatMap((setting) => ['-c', setting])];
  const git = gitIn(root, repository.env, options, { GIT_INDEX_FILE: path.join(slot, 'index') });
  return { repository, slot, root, admin, git };
}

function rootOf({ checkout }: Repository, slot: string): string {
  return path.join(slot, 'tree', path.basename(checkout));
}

/** Makes an empty worktree in a slot, in place of whatever was there. */
export async function createWorktree(repository: Repository, slot: string, commit: string): Promise<Worktree> {
  const root = rootOf(repository, slot);
  const args = ['worktree', 'add', '--force', '--detach', '--no-checkout', '--quiet', root, commit];
  // Git fails when it reads the half-written entry of a worktree that another run is adding at that moment.
  for (let tries = 1; ; tries++) {
    await emptySlot(slot);
    const { code, stderr } = await repository.git.run(['-c', 'core.sparseCheckout=false', ...args], {
      allow: [1, 128, 255],
    });
    if (code === 0) break;
    if (tries === ADD_TRIES) throw gitError(args, stderr);
    await sleep(tries * (10 + Math.random() * 40));
  }
  const pointer = fs.readFileSync(path.join(root, '.git'), 'utf8');
  fs.writeFileSync(path.join(slot, 'admin'), path.resolve(root, pointer.replace(/^gitdir: |\n$/g, '')));
  const worktree = openWorktree(repository, slot) as Worktree;
  setCarried(worktree, []);
  return worktree;
}

/** Keeps these untracked files out of every checkpoint, and safe from `tidy`. */
export function setCarried({ repository, slot }: Worktree, paths: readonly string[]): void {
  fs.writeFileSync(path.join(slot, 'excludes'), excludesWith(repository, paths));
}

/** Only call this while no process of the run is in the worktree. */
export async function clearGitState({ slot, root, admin }: Worktree): Promise<void> {
  fs.rmSync(path.join(slot, 'index.lock'), { force: true });
  for (const name of fs.readdirSync(admin)) if (OPERATIONS.test(name)) await removeTree(path.join(admin, name));
  const pointer = path.join(root, '.git');
  const stat = fs.lstatSync(pointer, { throwIfNoEntry: false });
  if (stat?.isFile() && fs.readFileSync(pointer, 'utf8') === `gitdir: ${admin}\n`) return;
  await removeTree(pointer);
  fs.mkdirSync(root, { recursive: true });
  fs.writeFileSync(pointer, `gitdir: ${admin}\n`);
}

/** The tree of the files as they stand. */
export async function capture(worktree: Worktree): Promise<string> {
  await clearGitState(worktree);
  // Git passes over a folder in which an agent ran `git init`, and its files would be lost.
  return stageAll(worktree.git, (folder) => removeTree(path.join(worktree.root, folder, '.git')));
}

/** Makes the files those of `tree`. Ignored and carried files stay. */
export async function setFiles({ git }: Worktree, tree: string): Promise<void> {
  await git.run(['read-tree', '--reset', '-u', tree]);
  await git.run(['clean', '-ffdq']);
}

/** Shows the agent a clean `git status` at `commit`, whose files are in place. `refs` are pointed at it too. */
export async function setHead(
  { git, slot, admin }: Worktree,
  commit: string,
  refs: readonly string[] = [],
): Promise<void> {
  const updates = git.run(['update-ref', '--no-deref', '--stdin'], {
    input: ['HEAD', ...refs].map((ref) => `update ${ref} ${commit}\n`).join(''),
  });
  copyIndex(path.join(slot, 'index'), path.join(admin, 'index'));
  await updates;
}

export async function moveTo(worktree: Worktree, commit: string): Promise<void> {
  await clearGitState(worktree);
  await setFiles(worktree, commit);
  await setHead(worktree, commit);
}

/** The files that differ from the last checkpoint. */
export async function strayFiles({ git }: Worktree): Promise<{ untracked: string[]; modified: string[] }> {
  const lines = await git.list(['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard']);
  const pick = (untracked: boolean): string[] =>
    lines.filter((line) => line.startsWith('?') === untracked).map((line) => line.slice(2));
  return { untracked: pick(true), modified: pick(false) };
}

/** Undoes what a check did to the files, and returns the new files that it had left. */
export async function tidy(worktree: Worktree, tree: string): Promise<string[]> {
  const { untracked, modified } = await strayFiles(worktree);
  if (untracked.length + modified.length > 0) await setFiles(worktree, tree);
  return untracked;
}

/** Whether any file was written or removed after `time`, in epoch milliseconds. */
export async function editedSince(worktree: Worktree, time: number): Promise<boolean> {
  const { untracked, modified } = await strayFiles(worktree);
  const changedAt = (file: string): number =>
    fs.lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? changedAt(path.dirname(file));
  return [...untracked, ...modified].some((file) => changedAt(path.join(worktree.root, file)) > time);
}
