import fs from 'node:fs';
import type { Confinement, PathRule } from '../../core/confinement.ts';

/** Without the last flag, root would keep the right to undo every mount. */
const ALWAYS = '--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --die-with-parent --cap-drop ALL';

export function bubblewrapFlags({ rules, network }: Confinement): string[] {
  const hiddenFolders = rules.filter(({ path, access }) => access === 'hidden' && isFolder(path));
  return [
    ...ALWAYS.split(' '),
    ...(network ? [] : ['--unshare-net']),
    ...rules.flatMap(mountOf),
    // Last, because what is shown inside a hidden folder needs a place to be mounted on.
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
    '--',
  ];
}

function mountOf({ path, access }: PathRule): string[] {
  if (access === 'write' || access === 'read') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  if (access === 'private') return ['--perms', '1777', '--tmpfs', path];
  return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

function isFolder(path: string): boolean {
  return fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
