import fs from 'node:fs';
import type { ConfinementPolicy, PathRule } from '../../core/security/path-rules.ts';

/** Without `--cap-drop ALL`, root could undo every mount. */
const STRICT = '--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --die-with-parent --cap-drop ALL';

/**
 * Other processes are hidden, because /proc would show their variables and their view of the files.
 * `--die-with-parent` is left out: it would turn SIGTERM into SIGKILL, and interrupt a check's clean-up.
 */
const LIGHT = '--dev-bind / / --proc /proc --unshare-pid';
/**
 * Root loses the capabilities that get around a mount. It keeps those that tests in a container need, such as changing
 * user.
 */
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
    ...rules.flatMap(mountFlags),
    // These come last, because a path that is shown inside a hidden folder first needs its mount point created there.
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
    '--',
  ];
}

function mountFlags({ path, access, standIn = '/dev/null' }: PathRule): string[] {
  if (access === 'write') return ['--bind', path, path];
  if (access === 'read') return ['--ro-bind', path, path];
  if (access === 'private') return ['--perms', '1777', '--tmpfs', path];
  return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', standIn, path];
}

function isFolder(path: string): boolean {
  return fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
