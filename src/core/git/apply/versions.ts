// What becomes of one file, given its version before the change, after it, and in the checkout.

export const FILE_MODE = '100644';
const EXECUTABLE_MODE = '100755';
export const LINK_MODE = '120000';

/** An entry of a git tree. */
export interface Version {
  mode: string;
  id: string;
}

/** A version is undefined where there is no such file. */
export interface FileChange {
  path: string;
  before: Version | undefined;
  after: Version | undefined;
}

/** `entry` is a mode and an object id. */
export function parseVersion(entry: string): Version | undefined {
  const [mode = '', id = ''] = entry.split(' ');
  return mode === '000000' ? undefined : { mode, id };
}

export function isFile(version: Version | undefined): boolean {
  return version?.mode === FILE_MODE || version?.mode === EXECUTABLE_MODE;
}

/** The executable bit does not count. */
export function sameContent(a: Version | undefined, b: Version | undefined): boolean {
  return a?.id === b?.id && isFile(a) === isFile(b);
}

/** `keep` leaves the checkout's content, and `take` replaces it with the change's, or removes the file. */
export type Outcome = 'keep' | 'take' | 'merge' | 'conflict';

export function outcomeOf({ before, after }: FileChange, current: Version | undefined): Outcome {
  if (sameContent(current, after)) return 'keep';
  if (sameContent(current, before)) return 'take';
  if (![before, after, current].every(isFile)) return 'conflict';
  return sameContent(before, after) ? 'keep' : 'merge';
}

/** A file's permissions stay, but for the executable bit where the change changes it. Whoever may read may then run. */
export function permissionsAfter(permissions: number, before: Version | undefined, after: Version): number {
  const executable = after.mode === EXECUTABLE_MODE;
  if (executable === (before?.mode === EXECUTABLE_MODE)) return permissions;
  if (!executable) return permissions & ~0o111;
  return permissions & 0o100 ? permissions : permissions | 0o100 | ((permissions & 0o044) >> 2);
}
