// Plans which folders a change removes and creates, and finds the existing paths that block the change.
import { childOf, parentsOf } from './paths.ts';

export type EntryKind = 'file' | 'link' | 'folder' | 'special';

export interface DiskEntry {
  /**
   * The path as spelled on disk. On a file system that ignores case, this can differ from the path that was asked for.
   */
  path: string;
  kind: EntryKind;
}

export interface DiskView {
  /** Never follows a symbolic link: a path below a link has no entry. */
  entryAt(file: string): DiskEntry | undefined;
  namesIn(folder: string): string[];
}

export interface LayoutRequest {
  /** The files and links that are removed from the checkout, including those that are replaced. */
  leaving: readonly string[];
  arriving: readonly string[];
  /** All paths that the change deletes. An empty folder is removed only if it is one of these paths, or above one. */
  deleted: readonly string[];
  /** The working directory. It is kept even if it becomes empty, because the user's shell is in it. */
  currentFolder: string;
}

export interface Layout {
  /** Innermost first. */
  oldFolders: string[];
  /** Outermost first. */
  newFolders: string[];
  inTheWay: string[];
}

export function planLayout(disk: DiskView, request: LayoutRequest): Layout {
  const oldFolders = emptiedFolders(disk, request);
  const gone = new Set([...request.leaving, ...oldFolders]);
  const staying = (file: string): DiskEntry | undefined => {
    const entry = disk.entryAt(file);
    return entry && !gone.has(entry.path) ? entry : undefined;
  };
  const parents = [...new Set(request.arriving.flatMap(parentsOf))];
  const notFolders = parents.filter((folder) => (staying(folder)?.kind ?? 'folder') !== 'folder');
  return {
    oldFolders,
    newFolders: parents.filter((folder) => !staying(folder)),
    inTheWay: [...notFolders, ...request.arriving.filter(staying)],
  };
}

function emptiedFolders(disk: DiskView, { leaving, arriving, deleted, currentFolder }: LayoutRequest): string[] {
  const needed = new Set(arriving.flatMap(parentsOf));
  const currentAndParents = [currentFolder, ...parentsOf(currentFolder)];
  const replacedByFile = arriving.some((file) => currentAndParents.includes(file));
  if (!replacedByFile) needed.add(currentFolder);
  const candidates = [...new Set(deleted.flatMap((file) => [...parentsOf(file), file]))];
  const gone = new Set(leaving);
  const emptied: string[] = [];
  for (const candidate of candidates.sort((a, b) => b.length - a.length)) {
    const entry = disk.entryAt(candidate);
    if (entry?.kind !== 'folder' || needed.has(entry.path) || gone.has(entry.path)) continue;
    if (!disk.namesIn(entry.path).every((name) => gone.has(childOf(entry.path, name)))) continue;
    gone.add(entry.path);
    emptied.push(entry.path);
  }
  return emptied;
}
