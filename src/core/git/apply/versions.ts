// Decides what happens to one file, from its three versions: before the change, after it, and in the checkout.

export const FILE_MODE = '100644';
const EXECUTABLE_MODE = '100755';
export const LINK_MODE = '120000';

/** An entry of a git tree. */
export interface FileVersion {
  mode: string;
  id: string;
}

/** `before` is undefined for a file that the change adds, and `after` for a file that it deletes. */
export interface FileChange {
  path: string;
  before: FileVersion | undefined;
  after: FileVersion | undefined;
}

/** `entry` is a mode and an object id, with a space between them. Mode 000000 means that there is no such file. */
export function parseVersion(entry: string): FileVersion | undefined {
  const [mode = '', id = ''] = entry.split(' ');
  return mode === '000000' ? undefined : { mode, id };
}

export function isFile(version: FileVersion | undefined): boolean {
  return version?.mode === FILE_MODE || version?.mode === EXECUTABLE_MODE;
}

/** Ignores the executable bit. */
export function sameContent(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a?.id === b?.id && isFile(a) === isFile(b);
}

/** `keep` leaves the checkout's content. `take` replaces it with the change's content, or removes the file. */
export type MergeAction = 'keep' | 'take' | 'merge' | 'conflict';

export function chooseMergeAction({ before, after }: FileChange, current: FileVersion | undefined): MergeAction {
  if (sameContent(current, after)) return 'keep';
  if (sameContent(current, before)) return 'take';
  if (![before, after, current].every(isFile)) return 'conflict';
  return sameContent(before, after) ? 'keep' : 'merge';
}

/**
 * A file keeps its permissions, unless the change sets or clears the executable bit. Setting the bit lets the owner run
 * the file, and everyone else who may read it.
 */
export function permissionsAfter(permissions: number, before: FileVersion | undefined, after: FileVersion): number {
  const executable = after.mode === EXECUTABLE_MODE;
  if (executable === (before?.mode === EXECUTABLE_MODE)) return permissions;
  if (!executable) return permissions & ~0o111;
  if (permissions & 0o100) return permissions;
  const executeWhereReadable = (permissions & 0o044) >> 2;
  return permissions | 0o100 | executeWhereReadable;
}
