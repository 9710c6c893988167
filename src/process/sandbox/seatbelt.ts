import type { Access, ConfinementPolicy } from '../../core/security/path-rules.ts';

/** Reading metadata is never denied, because a program must be able to follow the path to its worktree. */
const CLAUSES: Record<Access, (where: string) => string> = {
  write: (where) => `(allow file-read-data file-write* ${where})`,
  read: (where) => `(allow file-read-data ${where}) (deny file-write* ${where})`,
  hidden: (where) => `(deny file-read-data file-write* ${where})`,
  // Seatbelt cannot mount an empty folder over a path. The folder stays readable, and TMPDIR names another that can be
  // written.
  private: () => '',
};

const STRICT = [
  '(deny file-write*) (deny appleevent-send) (deny lsopen)',
  '(deny signal) (allow signal (target same-sandbox))',
  '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|stdout|stderr|dtracehelper)$"))',
  '(deny network-outbound (remote unix-socket))',
];

/**
 * In a profile, the last matching clause wins. Paths are passed as parameters, so they are never parsed as profile
 * code.
 */
export function seatbeltFlags(confinement: ConfinementPolicy): string[] {
  const { strict, rules } = confinement;
  const profile = [
    '(version 1) (allow default)',
    ...(strict ? strictClauses(confinement) : []),
    ...rules.map(({ access }, at) => CLAUSES[access](`(subpath (param "P${at}"))`)),
  ];
  return [...rules.flatMap(({ path }, at) => ['-D', `P${at}=${path}`]), '-p', profile.filter(Boolean).join('\n')];
}

function strictClauses({ network, keychain }: ConfinementPolicy): string[] {
  return [
    ...STRICT,
    network
      ? '(allow network-outbound (literal "/private/var/run/mDNSResponder"))'
      : '(deny network-outbound (remote ip)) (allow network-outbound (remote ip "localhost:*"))',
    keychain ? '' : '(deny mach-lookup (global-name "com.apple.SecurityServer"))',
  ];
}
