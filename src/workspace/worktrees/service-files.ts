// The files that services write in a worktree. Nothing else works there while they start or stop, so what changes in
// those times is theirs. Git ignores it while they run, and afterwards it is put back as it was.
import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../core/shared/paths.ts';
import { runProgram } from '../../process/program.ts';
import { systemPath } from '../../process/which.ts';
import { readIfExists, realPath, removeTree } from '../files.ts';
import { nulList } from '../git/path-bytes.ts';
import { excludesWith } from '../git/repository.ts';
import { excludesFile, listDirtyFiles, type Worktree } from './worktree.ts';

/** Packages and build caches. They hold no state of a service, and making them again at each start would be slow. */
const CACHE =
  /(^|\/)(node_modules|vendor|deps|\.?venv|__pycache__|target|_?build|obj|\.(next|nuxt|svelte-kit|angular|vite|gradle|cache|parcel-cache|turbo|nx|yarn))$/;
/** The limits on what is copied only because a service may turn out to change it. */
const GUESSED_BYTES = 500_000_000;
const GUESSED_PATHS = 20;
const COPY_MS = 600_000;

/** Differs after any write to a file, or to the files below a folder. */
interface Stamp {
  bytes: number;
  /** The sum of the times of the last changes, so that removing a file alters it too. */
  times: number;
}

export interface FileListing {
  /** Each untracked file, or the highest folder above it that holds no tracked file. Ignored ones are included. */
  untracked: Record<string, Stamp>;
  /** The untracked files that a checkpoint would take. */
  added: string[];
  modified: Record<string, Stamp>;
}

/** What is needed to put the files back. It can be stored as JSON. */
export interface ServiceFiles {
  /** The paths to remove, or to replace with their copies. */
  owned: string[];
  /** By path, where its copy is. */
  copies: Record<string, string>;
  /** The tracked files that the services changed, as they left them. */
  rewritten: Record<string, Stamp>;
}

function stampOf(file: string): Stamp {
  const stamp = { bytes: 0, times: 0 };
  try {
    const stat = fs.lstatSync(file);
    if (!stat.isDirectory()) return { bytes: stat.size, times: stat.ctimeMs };
    for (const name of fs.readdirSync(file).filter((each) => !CACHE.test(each))) {
      const { bytes, times } = stampOf(path.join(file, name));
      stamp.bytes += bytes;
      stamp.times += times;
    }
  } catch {
    // A service has just removed the file, or has written it as another user.
  }
  return stamp;
}

function isSame(a: Stamp, b: Stamp): boolean {
  return a.bytes === b.bytes && a.times === b.times;
}

export async function listFilesNow(worktree: Worktree): Promise<FileListing> {
  const [highest, { untracked, modified }] = await Promise.all([
    worktree.git.list(['ls-files', '-z', '--others', '--directory']),
    listDirtyFiles(worktree),
  ]);
  const stamped = (files: string[]): Record<string, Stamp> =>
    Object.fromEntries(
      files.map((file) => [file, CACHE.test(file) ? { bytes: 0, times: 0 } : stampOf(path.join(worktree.root, file))]),
    );
  return {
    untracked: stamped(highest.map((file) => file.replace(/\/$/, ''))),
    added: untracked.map((file) => file.replace(/\/$/, '')),
    modified: stamped(modified),
  };
}

function addedIn({ added }: FileListing, folder: string): string[] {
  return added.filter((file) => isInside(file, folder));
}

/** Keeps these paths out of every checkpoint, and safe from `git clean`, for as long as the worktree is leased. */
export function ignorePaths(worktree: Worktree, paths: readonly string[]): void {
  const file = excludesFile(worktree);
  const known = new Set(readIfExists(file)?.split('\n'));
  const lines = excludesWith(worktree.repository, paths).split('\n');
  fs.appendFileSync(file, lines.flatMap((line) => (known.has(line) ? [] : `${line}\n`)).join(''));
}

/** The paths that set-up may have made for a service, such as a database's folder. The largest come first. */
export function possibleData(listing: FileListing): string[] {
  return Object.entries(listing.untracked)
    .filter(([file, { bytes }]) => !CACHE.test(file) && bytes <= GUESSED_BYTES && addedIn(listing, file).length === 0)
    .sort(([, a], [, b]) => b.bytes - a.bytes)
    .slice(0, GUESSED_PATHS)
    .map(([file]) => file);
}

/** Call this before the services start. `known` are their paths, and `possible` may be. The copies go into `folder`. */
export async function saveFiles(
  worktree: Worktree,
  folder: string,
  known: readonly string[],
  possible: readonly string[],
): Promise<ServiceFiles> {
  ignorePaths(worktree, known);
  const copies: Record<string, string> = {};
  const exists = (file: string): boolean => fs.existsSync(path.join(worktree.root, file));
  for (const [at, file] of [...new Set([...known, ...possible])].filter(exists).entries()) {
    const copy = path.join(folder, `copy-${at}`);
    // Unlike Node's own copy, this keeps owners and modes, which a database insists on.
    const args = ['-PRp', path.join(worktree.root, file), copy];
    const { code } = await runProgram({
      program: 'cp',
      args,
      cwd: '/',
      env: { PATH: systemPath() },
      timeoutMs: COPY_MS,
    });
    if (code === 0) copies[file] = copy;
  }
  return { owned: known.filter((file) => Object.hasOwn(copies, file) || !exists(file)), copies, rewritten: {} };
}

/** Gives the services what has changed between the two listings. */
export function claimChanges(worktree: Worktree, files: ServiceFiles, before: FileListing, now: FileListing): void {
  const written: string[] = [];
  for (const [file, stamp] of Object.entries(now.untracked)) {
    const former = Object.hasOwn(before.untracked, file) ? before.untracked[file] : undefined;
    if (former && isSame(former, stamp)) continue;
    // A folder that holds somebody's unsaved work never becomes a service's.
    const holdsWork = addedIn(before, file).length > 0;
    const paths = holdsWork ? addedIn(now, file).filter((each) => !before.added.includes(each)) : [file];
    written.push(...paths);
    const canBePutBack = holdsWork || !former || Object.hasOwn(files.copies, file);
    if (canBePutBack && !CACHE.test(file)) files.owned.push(...paths.filter((each) => !files.owned.includes(each)));
  }
  ignorePaths(worktree, written);
  for (const [file, stamp] of Object.entries(now.modified))
    if (!Object.hasOwn(before.modified, file)) files.rewritten[file] = stamp;
}

/** The new folders that a checkpoint would take files from. */
export function newFolders(before: FileListing, now: FileListing): string[] {
  return Object.keys(now.untracked).filter(
    (file) => !Object.hasOwn(before.untracked, file) && addedIn(now, file).some((inside) => inside !== file),
  );
}

/** False if a link on the way to the path leads out of the worktree. */
function isWithin({ root }: Worktree, file: string): boolean {
  return isInside(realPath(path.dirname(path.join(root, file))), realPath(root));
}

export async function removePaths(worktree: Worktree, paths: readonly string[]): Promise<void> {
  for (const file of paths) if (isWithin(worktree, file)) await removeTree(path.join(worktree.root, file));
}

/** Call this once the services have ended. After a crash it can be called again. */
export async function putFilesBack(worktree: Worktree, { owned, copies, rewritten }: ServiceFiles): Promise<void> {
  // A folder comes before the paths inside it.
  for (const file of owned.toSorted()) {
    const copy = Object.hasOwn(copies, file) ? copies[file] : undefined;
    if (copy && !fs.existsSync(copy)) continue;
    await removePaths(worktree, [file]);
    if (!copy || !isWithin(worktree, file)) continue;
    fs.mkdirSync(path.dirname(path.join(worktree.root, file)), { recursive: true });
    fs.renameSync(copy, path.join(worktree.root, file));
  }
  // A file that was changed again may hold an agent's edit, so it stays.
  const untouched = Object.entries(rewritten)
    .filter(([file, stamp]) => isSame(stamp, stampOf(path.join(worktree.root, file))))
    .map(([file]) => file);
  const input = nulList(untouched);
  if (input) await worktree.git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], { input });
}
