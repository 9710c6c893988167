// Reads files by their exact bytes and names, and never follows a symbolic link.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { DiskEntry, DiskView, EntryKind } from '../../core/git/apply/layout.ts';
import { childOf, nameOf, parentOf } from '../../core/git/apply/paths.ts';
import { objectFormatOf } from '../../core/git/object-format.ts';
import { fromBytes, toBytes } from '../git/path-bytes.ts';

/** Identifies a file's content and permissions. It stays valid after a rename, and after pawl restarts. */
export interface Fingerprint {
  kind: EntryKind;
  permissions: number;
  /** The id of a git blob with exactly these bytes. Empty unless it is a file or a link. */
  id: string;
}

export const EMPTY_FOLDER: Fingerprint = { kind: 'folder', permissions: 0, id: '' };

const chunk = Buffer.allocUnsafe(256 * 1024);

/** Joins a path for `fs`. The result is bytes, because `fs` accepts a name that is not UTF-8 in no other form. */
export function pathIn(root: string, file: string): Buffer {
  return toBytes(file ? `${root}/${file}` : root);
}

export function lstat(file: fs.PathLike): fs.BigIntStats | undefined {
  return fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
}

export function sameInode(a: fs.BigIntStats | undefined, b: fs.BigIntStats | undefined): boolean {
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

function entryKind(stat: fs.BigIntStats): EntryKind {
  if (stat.isFile()) return 'file';
  if (stat.isSymbolicLink()) return 'link';
  return stat.isDirectory() ? 'folder' : 'special';
}

/** `sampleId` is any object id of the repository. Its length says which hash git uses there. */
export function readFingerprint(file: fs.PathLike, sampleId: string): Fingerprint | undefined {
  const stat = lstat(file);
  if (!stat) return undefined;
  const kind = entryKind(stat);
  if (kind !== 'file' && kind !== 'link') return { kind, permissions: 0, id: '' };
  const hash = createHash(objectFormatOf(sampleId));
  if (kind === 'link') {
    const target = fs.readlinkSync(file, 'buffer');
    return { kind, permissions: 0, id: hash.update(`blob ${target.length}\0`).update(target).digest('hex') };
  }
  hash.update(`blob ${stat.size}\0`);
  withOpenFile(file, (fd) => {
    for (let size = fs.readSync(fd, chunk); size > 0; size = fs.readSync(fd, chunk))
      hash.update(chunk.subarray(0, size));
  });
  return { kind, permissions: Number(stat.mode) & 0o7777, id: hash.digest('hex') };
}

export function matchesFingerprint(file: fs.PathLike, expected: Fingerprint): boolean {
  const found = readFingerprint(file, expected.id);
  if (found?.kind !== expected.kind) return false;
  if (found.kind === 'folder') return fs.readdirSync(file).length === 0;
  return found.id === expected.id && found.permissions === expected.permissions;
}

/** Opens a file for reading. Does not follow a link, and does not block on a named pipe. */
export function withOpenFile<T>(file: fs.PathLike, work: (fd: number) => T): T {
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    return work(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** A cached view of the files under `root`. Each folder is read once. */
export function openDiskView(root: string): DiskView {
  const listings = new Map<string, Set<string>>();
  const entries = new Map<string, DiskEntry | undefined>([['', { path: '', kind: 'folder' }]]);
  const listing = (folder: string): Set<string> => {
    const names = listings.get(folder) ?? new Set(fs.readdirSync(pathIn(root, folder), 'buffer').map(fromBytes));
    listings.set(folder, names);
    return names;
  };
  const find = (file: string): DiskEntry | undefined => {
    const parent = entryAt(parentOf(file));
    if (parent?.kind !== 'folder') return undefined;
    const name = nameOf(file);
    const stat = lstat(pathIn(root, childOf(parent.path, name)));
    if (!stat) return undefined;
    const names = listing(parent.path);
    const spelling = names.has(name) ? name : [...names].find((other) => foldCase(other) === foldCase(name));
    return { path: childOf(parent.path, spelling ?? name), kind: entryKind(stat) };
  };
  const entryAt = (file: string): DiskEntry | undefined => {
    if (!entries.has(file)) entries.set(file, find(file));
    return entries.get(file);
  };
  return { entryAt, namesIn: (folder) => [...listing(folder)] };
}

function foldCase(name: string): string {
  return name.normalize().toLowerCase();
}
