import fs from 'node:fs';
import type { ConfinementPolicy, PathRule } from '../../core/security/path-rules.ts';

/** Without the last flag, root would keep the right to undo every mount. */
const STRICT = '--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --die-with-parent --cap-drop ALL';

/**
 * Other processes are out of sight, because /proc shows their variables and their view of the files. There is no
 * --die-with-parent, which would turn SIGTERM into SIGKILL and cut a check's clean-up short.
 */
const LIGHT = '--dev-bind / / --proc /proc --unshare-pid';
/** Root keeps what tests in a container lean on, such as changing its user, but not the ways around a mount. */
const LIGHT_AS_ROOT = ['SYS_ADMIN', 'SYS_PTRACE', 'SYS_MODULE', 'SYS_RAWIO', 'DAC_READ_SEARCH'].flatMap((name) => [
  '--cap-drop',
  `CAP_${name}`,
]);

export function bubblewrapFlags({ strict, rules, network }: ConfinementPolicy): string[] {
  const hiddenFolders = rules.filter(({ path, access }) => access === 'hidden' && isFolder(path));
  return [
    ...(strict ? STRICT : LIGHT).split(' '),
    ...(!strict && process.getuid?.() === 0 ? LIGHT_AS_ROOT : []),
    ...(network ? [] : ['--unshare-net']),
    ...rules.flatMap(mountOf),
    // Last, because what is shown inside a hidden folder needs a place to be mounted on.
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
    '--',
  ];
}

function mountOf({ path, access, standIn = '/dev/null' }: PathRule): string[] {
  if (access === 'write' || access === 'read') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  if (access === 'private') return ['--perms', '1777', '--tmpfs', path];
  return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', standIn, path];
}

function isFolder(path: string): boolean {
  return fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
