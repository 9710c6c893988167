// Saves the files that services write in a worktree, has git ignore them, and afterwards puts them back as they were.
import fs from 'node:fs';
import path from 'node:path';
import { type FileListing, holdsWork, isSame, type ServiceFiles } from '../../core/services/claims.ts';
import { isInside } from '../../core/shared/paths.ts';
import { runProgram } from '../../process/program.ts';
import { systemPath } from '../../process/which.ts';
import { readIfExists, realPath, removeTree } from '../files.ts';
import { nulList } from '../git/path-bytes.ts';
import { excludesWith } from '../git/repository.ts';
import { stampOf } from './service-listing.ts';
import { excludesFile, type Worktree } from './worktree.ts';

/** The limits on what is copied only because a service may turn out to change it. */
const GUESSED_BYTES = 500_000_000;
const GUESSED_PATHS = 20;
const COPY_MS = 600_000;

/** Keeps these paths out of every checkpoint, and safe from `git clean`, for as long as the worktree is leased. */
export function ignorePaths(worktree: Worktree, paths: readonly string[]): void {
  const file = excludesFile(worktree);
  const known = new Set(readIfExists(file)?.split('\n'));
  const lines = excludesWith(worktree.repository, paths).split('\n');
  fs.appendFileSync(file, lines.flatMap((line) => (known.has(line) ? [] : `${line}\n`)).join(''));
}

export function ignoreClaimed(worktree: Worktree, { lasting, leftOut }: ServiceFiles): void {
  ignorePaths(worktree, [...lasting, ...leftOut]);
}

/**
 * The paths that set-up may have made for a service, such as a database's folder. The largest come first. After the first
 * start has shown what it changes, only those are left that a request may change.
 */
export function possibleData(listing: FileListing, hasRun: boolean): string[] {
  return Object.entries(listing.untracked)
    .filter(([, { kind, mayBeData }]) => (kind === 'file' || kind === 'data') && (mayBeData || !hasRun))
    .filter(([file, { stamp }]) => stamp.bytes <= GUESSED_BYTES && !holdsWork(listing, file))
    .sort(([, a], [, b]) => b.stamp.bytes - a.stamp.bytes)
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
    // Unlike `copyTree`, this keeps owners, which a database insists on, and fails if it cannot copy everything.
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
  const owned = known.filter((file) => Object.hasOwn(copies, file) || !exists(file));
  return { owned, lasting: [...known], leftOut: [], copies, made: {}, folders: [], rewritten: {} };
}

/** False if a link on the way to the path leads out of the worktree. */
function isWithin({ root }: Worktree, file: string): boolean {
  return isInside(realPath(path.dirname(path.join(root, file))), realPath(root));
}

export async function removePaths(worktree: Worktree, paths: readonly string[]): Promise<void> {
  for (const file of paths) if (isWithin(worktree, file)) await removeTree(path.join(worktree.root, file));
}

/** Call this once the services have ended. After a crash it can be called again. */
export async function putFilesBack(worktree: Worktree, files: ServiceFiles): Promise<void> {
  const { owned, copies, made, folders, rewritten } = files;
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
  const untouched = (stamps: ServiceFiles['made']): string[] =>
    Object.entries(stamps)
      .filter(([file, stamp]) => isSame(stamp, stampOf(path.join(worktree.root, file))))
      .map(([file]) => file);
  await removePaths(worktree, untouched(made));
  for (const folder of folders.toSorted().toReversed()) removeIfEmpty(worktree, folder);
  await restoreTracked(worktree, untouched(rewritten));
}

function removeIfEmpty(worktree: Worktree, folder: string): void {
  try {
    if (isWithin(worktree, folder)) fs.rmdirSync(path.join(worktree.root, folder));
  } catch {
    // The folder holds somebody's work, or is gone.
  }
}

/** Gives these files the contents that were last staged. */
export async function restoreTracked({ git }: Worktree, files: readonly string[]): Promise<void> {
  const input = nulList(files);
  if (input) await git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], { input });
}

export interface FileContent {
  file: string;
  /** Absent if there is no such file. */
  content?: Buffer;
}

/** Leaves out those `files` that are links or folders. */
export function readContents(worktree: Worktree, files: readonly string[]): FileContent[] {
  return [...new Set(files)].flatMap((file): FileContent[] => {
    const full = path.join(worktree.root, file);
    const stat = fs.lstatSync(full, { throwIfNoEntry: false });
    if (!stat) return [{ file }];
    return stat.isFile() && isWithin(worktree, file) ? [{ file, content: fs.readFileSync(full) }] : [];
  });
}

export async function writeContents(worktree: Worktree, files: readonly FileContent[]): Promise<void> {
  for (const { file, content } of files) {
    const full = path.join(worktree.root, file);
    if (!content) await removePaths(worktree, [file]);
    else if (isWithin(worktree, file)) {
      fs.mkdirSync(path.dirname(full), { recursive: true });
      fs.writeFileSync(full, content);
    }
  }
}
