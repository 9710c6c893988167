import { parentsOf } from '../../core/git/apply/paths.ts';
import type { Access, ConfinementPolicy, PathRule } from '../../core/security/path-rules.ts';
import { isInside } from '../../core/shared/paths.ts';

/** Reading metadata is never denied, because a program must be able to follow the path to its worktree. */
const CLAUSES: Record<Access, (path: string) => string> = {
  write: (path) => `(allow file-read-data file-write* (subpath ${path}))`,
  read: (path) => `(allow file-read-data (subpath ${path})) (deny file-write* (subpath ${path}))`,
  hidden: (path) => `(deny file-read-data file-write* (subpath ${path}))`,
  // Seatbelt cannot mount an empty folder over a path, and many programs write to /tmp whatever TMPDIR says.
  private: (path) => `(allow file-write* (subpath ${path}))`,
};

/** The user's own temporary folder is `T` in here, and the system's caches for the user are in `C`. */
const USER_FOLDERS = '^/private/var/folders/[^/]+/[^/]+';

const STRICT = [
  '(deny file-write*) (deny appleevent-send) (deny lsopen)',
  '(deny signal) (allow signal (target same-sandbox))',
  '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|stdout|stderr|dtracehelper)$"))',
  // `mktemp` and Apple's libraries ask the system for this folder, and ignore TMPDIR.
  `(allow file-write* (regex #"${USER_FOLDERS}/T/"))`,
  '(deny network-outbound (remote unix-socket))',
];

/** Every use of a keychain takes a lock in this cache. */
const KEYCHAIN = `(allow file-write* (regex #"${USER_FOLDERS}/C/mds(/|$)"))`;
const NO_KEYCHAIN = '(deny mach-lookup (global-name "com.apple.SecurityServer"))';

/** /usr/bin/git and the other developer tools read from this file which program to start, also outside the sandbox. */
const KEEP_TOOL_PATHS = `(deny file-write* (regex #"${USER_FOLDERS}/T/xcrun_db$"))`;

/**
 * In a profile, the last matching clause wins. Paths are passed as parameters, so they are never parsed as profile
 * code.
 */
export function seatbeltFlags(confinement: ConfinementPolicy): string[] {
  const { strict, rules } = confinement;
  const listed = hiddenParents(rules);
  const paths = [...new Set([...rules.map(({ path }) => path), ...listed])];
  const parameter = (path: string): string => `(param "P${paths.indexOf(path)}")`;
  const written = rules.filter(({ access }) => access === 'write').map(({ path }) => parameter(path));
  const profile = [
    '(version 1) (allow default)',
    ...(strict ? strictClauses(confinement) : []),
    ...rules.map(({ access, path }) => CLAUSES[access](parameter(path))),
    ...listed.map((path) => `(allow file-read-data (literal ${parameter(path)}))`),
    ...(strict ? [...written.flatMap(ownFolderClauses), KEEP_TOOL_PATHS] : []),
  ];
  return [...paths.flatMap((path, at) => ['-D', `P${at}=${path}`]), '-p', profile.join('\n')];
}

function strictClauses({ network, keychain }: ConfinementPolicy): string[] {
  return [
    ...STRICT,
    network
      ? '(allow network-outbound (literal "/private/var/run/mDNSResponder"))'
      : '(deny network-outbound (remote ip)) (allow network-outbound (remote ip "localhost:*"))',
    keychain ? KEYCHAIN : NO_KEYCHAIN,
  ];
}

/** Makes a folder that may be written behave like a mount on Linux. */
function ownFolderClauses(path: string): string[] {
  return [
    // The sockets here are the command's own, or pawl's for this command.
    `(allow network-outbound (remote unix-socket (subpath ${path})))`,
    // A link in the folder's place would lead the next command's rule elsewhere.
    `(deny file-write-unlink (require-all (literal ${path}) (vnode-type DIRECTORY)))`,
  ];
}

/** The hidden folders above those that may be written. Some programs, such as Bun, list each parent of their own folder. */
function hiddenParents(rules: readonly PathRule[]): string[] {
  const parents = rules
    .filter(({ access }) => access === 'write')
    .flatMap(({ path }) => [...parentsOf(path).toReversed(), '/']);
  return [...new Set(parents)].filter(
    (parent) => rules.findLast(({ path }) => isInside(parent, path))?.access === 'hidden',
  );
}
