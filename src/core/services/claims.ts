// Decides which files in a worktree are the services'. Nothing else works there while they start or stop, so what changes
// in those times is theirs. What changes while they are used may be an agent's work, and in doubt it is.
import { isInside } from '../shared/paths.ts';

/** Differs after any write to a file, or to the files below a folder. */
export interface Stamp {
  bytes: number;
  /** The sum of the times of the last changes, so that removing a file alters it too. */
  times: number;
}

/** An untracked path. */
export interface Entry {
  /** Only what a `folder` holds is listed in full. `data` is an ignored folder, a database, or a file that nobody edits. */
  kind: 'file' | 'folder' | 'data' | 'cache';
  isIgnored: boolean;
  /** Its name suggests stored data, or a service's command names it. It holds no code. */
  mayBeData: boolean;
  stamp: Stamp;
}

export interface FileListing {
  untracked: Record<string, Entry>;
  /** The untracked files that a checkpoint would take. */
  added: string[];
  modified: Record<string, Stamp>;
}

/** What is needed to put the files back. It can be stored as JSON. */
export interface ServiceFiles {
  /** The paths to remove, or to replace with their copies. */
  owned: string[];
  /** The paths that are the services' in later uses too. Git is told to ignore them. */
  lasting: string[];
  /** The paths that were found in this use, and that git would otherwise take. */
  leftOut: string[];
  /** By path, where its copy is. */
  copies: Record<string, string>;
  /** Other files that the start made, as it left them. One that changes again stays. */
  made: Record<string, Stamp>;
  /** The folders that the services made. Each is removed once it is empty. */
  folders: string[];
  /** The tracked files that the services changed, as they left them. */
  rewritten: Record<string, Stamp>;
}

export interface Change {
  before: FileListing;
  now: FileListing;
}

interface ChangedEntry extends Entry {
  file: string;
  isNew: boolean;
}

export function isSame(a: Stamp, b: Stamp): boolean {
  return a.bytes === b.bytes && a.times === b.times;
}

export function holdsWork({ added }: FileListing, folder: string): boolean {
  return added.some((file) => isInside(file, folder));
}

function changedEntries({ before, now }: Change): ChangedEntry[] {
  return Object.entries(now.untracked).flatMap(([file, entry]) => {
    const former = Object.hasOwn(before.untracked, file) ? before.untracked[file] : undefined;
    if (former && former.kind === entry.kind && isSame(former.stamp, entry.stamp)) return [];
    const wasEmpty = (): boolean => !Object.keys(before.untracked).some((inner) => inner.startsWith(`${file}/`));
    return [{ ...entry, file, isNew: !former || (former.kind === 'folder' && entry.kind === 'data' && wasEmpty()) }];
  });
}

function add(list: string[], file: string): void {
  if (!list.includes(file)) list.push(file);
}

/** A path that was there before is put back only if there is a copy of it. */
function own(files: ServiceFiles, { file, isNew, isIgnored }: ChangedEntry): void {
  const hasCopy = Object.hasOwn(files.copies, file);
  const isMade = isNew || Object.hasOwn(files.made, file);
  if (isMade || hasCopy) add(files.owned, file);
  if (hasCopy || !isIgnored) add(files.lasting, file);
  if (isMade && !isIgnored) add(files.leftOut, file);
}

/** A cache is kept between starts, and only left out of the change. */
function noteFolder(files: ServiceFiles, { file, kind, isNew, isIgnored }: ChangedEntry): void {
  if (!isNew) return;
  add(files.folders, file);
  if (kind === 'cache' && !isIgnored) add(files.leftOut, file);
}

/** Adds to `files` what has changed while the services started or stopped. */
export function claimOwnWrites(files: ServiceFiles, change: Change, during: 'start' | 'stop'): void {
  for (const entry of changedEntries(change)) {
    const { file, kind, isNew, isIgnored, stamp } = entry;
    const isUnsavedWork = !isNew && !Object.hasOwn(files.made, file) && holdsWork(change.before, file);
    if (kind === 'folder' || kind === 'cache') noteFolder(files, entry);
    else if (isUnsavedWork) continue;
    else if (kind === 'file' && !isIgnored && during === 'start') files.made[file] = stamp;
    else own(files, entry);
  }
  for (const [file, stamp] of Object.entries(change.now.modified))
    if (!Object.hasOwn(change.before.modified, file)) files.rewritten[file] = stamp;
}

/**
 * Adds to `files` what has changed while the services were used. `isNoWork` says that a file cannot be an agent's or a
 * person's. Returns the paths that may be stored data, but that stay.
 */
export function claimWritesInUse(files: ServiceFiles, change: Change, isNoWork: (file: string) => boolean): string[] {
  const doubtful: string[] = [];
  for (const entry of changedEntries(change).filter(({ kind }) => kind !== 'cache')) {
    const { file, kind, isNew, isIgnored, mayBeData } = entry;
    const isMade = Object.hasOwn(files.made, file);
    const isInTheirPlace = isMade || (isNew && files.folders.some((folder) => isInside(file, folder)));
    // No change can hold an ignored path, and the proof does not get it either.
    const isTheirs = isIgnored ? mayBeData || isInTheirPlace : isInTheirPlace && isNoWork(file);
    if (isTheirs && kind === 'folder') noteFolder(files, entry);
    else if (isTheirs) own(files, entry);
    else if (isMade || (isNew && mayBeData)) doubtful.push(file);
  }
  // An edit to .gitignore has made such a path a place for work.
  const isNoLongerIgnored = (file: string): boolean => !files.lasting.includes(file) && holdsWork(change.now, file);
  files.owned = files.owned.filter((file) => !isNoLongerIgnored(file));
  return doubtful.filter((file) => !doubtful.some((outer) => outer !== file && isInside(file, outer)));
}
