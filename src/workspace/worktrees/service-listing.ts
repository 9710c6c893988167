// Lists a worktree's files, so that two listings show what the services have written between them.
import fs from 'node:fs';
import path from 'node:path';
import { childOf, parentOf } from '../../core/git/apply/paths.ts';
import type { Entry, FileListing, Stamp } from '../../core/services/claims.ts';
import {
  hasDatabaseMarker,
  isCache,
  isCode,
  isDatabaseFolder,
  isRuntimeFile,
  isSharedCache,
  soundsLikeData,
} from '../../core/services/names.ts';
import { isInside } from '../../core/shared/paths.ts';
import { innermost } from '../git/included.ts';
import { listDirtyFiles, type Worktree } from './worktree.ts';

const NO_STAMP: Stamp = { bytes: 0, times: 0 };

interface Survey {
  root: string;
  ignored: ReadonlySet<string>;
  named: readonly string[];
  /** Remembers which folders are a database's. */
  marked: Map<string, boolean>;
}

export function stampOf(file: string): Stamp {
  const stamp = { bytes: 0, times: 0 };
  try {
    const stat = fs.lstatSync(file);
    if (!stat.isDirectory()) return { bytes: stat.size, times: stat.ctimeMs };
    for (const name of fs.readdirSync(file).filter((each) => !isCache(each, true))) {
      const { bytes, times } = stampOf(path.join(file, name));
      stamp.bytes += bytes;
      stamp.times += times;
    }
  } catch {
    // A service has just removed the file, or has written it as another user.
  }
  return stamp;
}

/** Undefined for what is no folder that can be read. */
function namesIn(folder: string): string[] | undefined {
  try {
    return fs.lstatSync(folder).isDirectory() ? fs.readdirSync(folder) : undefined;
  } catch {
    return undefined;
  }
}

function holdsCode(file: string): boolean {
  return namesIn(file)?.some((name) => holdsCode(path.join(file, name))) ?? isCode(file);
}

function mayBeData({ root, named }: Survey, file: string): boolean {
  const full = path.join(root, file);
  if (isDatabaseFolder(file, namesIn(full) ?? [])) return true;
  return (soundsLikeData(file) || named.includes(file)) && !holdsCode(full);
}

/** A database's folder is not listed as one if it holds a tracked file, such as `.gitkeep`. */
function isBesideMarker({ root, marked }: Survey, file: string): boolean {
  const folder = parentOf(file);
  if (!marked.has(folder)) marked.set(folder, hasDatabaseMarker(namesIn(path.join(root, folder)) ?? []));
  return folder !== '' && marked.get(folder) === true;
}

/** The data that is in a cache: near its top, or wherever a command names a folder. */
function dataInCache(survey: Survey, cache: string): string[] {
  const below = (folder: string): string[] =>
    (namesIn(path.join(survey.root, folder)) ?? []).map((name) => childOf(folder, name));
  const near = isSharedCache(cache) ? below(cache).flatMap((file) => [file, ...below(file)]) : [];
  const named = survey.named.filter((file) => file.startsWith(`${cache}/`) && namesIn(path.join(survey.root, file)));
  const isData = (file: string): boolean =>
    (named.includes(file) || soundsLikeData(file) || namesIn(path.join(survey.root, file)) !== undefined) &&
    mayBeData(survey, file);
  const found = [...new Set([...near, ...named])].filter(isData);
  return found.filter((file) => !found.some((outer) => outer !== file && isInside(file, outer)));
}

function entriesAt(survey: Survey, file: string): [string, Entry][] {
  const names = namesIn(path.join(survey.root, file));
  const isIgnored = survey.ignored.has(file);
  const entry = (each: string, kind: Entry['kind']): [string, Entry] => {
    const stamp = kind === 'cache' || kind === 'folder' ? NO_STAMP : stampOf(path.join(survey.root, each));
    return [each, { kind, isIgnored, mayBeData: kind !== 'cache' && mayBeData(survey, each), stamp }];
  };
  if (names && isCache(file, isIgnored))
    return [entry(file, 'cache'), ...dataInCache(survey, file).map((inner) => entry(inner, 'data'))];
  const isData = names ? isIgnored || isDatabaseFolder(file, names) : isRuntimeFile(file);
  if (isData || isBesideMarker(survey, file)) return [entry(file, 'data')];
  if (!names) return [entry(file, 'file')];
  return [entry(file, 'folder'), ...names.flatMap((name) => entriesAt(survey, childOf(file, name)))];
}

/** `named` are the paths that the services' commands may name. */
export async function listFilesNow(worktree: Worktree, named: readonly string[]): Promise<FileListing> {
  const { git, root } = worktree;
  const listOthers = async (...flags: string[]): Promise<string[]> =>
    (await git.list(['ls-files', '-z', '--others', '--directory', ...flags])).map(withoutSlash);
  const [highest, ignored, { untracked, modified }] = await Promise.all([
    listOthers(),
    listOthers('--ignored', '--exclude-standard'),
    listDirtyFiles(worktree),
  ]);
  const survey: Survey = { root, ignored: new Set(innermost(ignored)), named, marked: new Map() };
  return {
    untracked: Object.fromEntries(highest.flatMap((file) => entriesAt(survey, file))),
    added: untracked.map(withoutSlash),
    modified: Object.fromEntries(modified.map((file) => [file, stampOf(path.join(root, file))])),
  };
}

function withoutSlash(file: string): string {
  return file.replace(/\/$/, '');
}
