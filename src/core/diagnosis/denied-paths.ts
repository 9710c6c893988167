// The paths that a failed check says it could not use. Whether the confinement is why must then be tried.

import type { Finding } from '../checks/findings.ts';

export interface DeniedPath {
  path: string;
  access: 'read' | 'write';
}

const CANNOT_WRITE = /EROFS|read-only file system|operation not permitted|EPERM/i;
const CANNOT_READ =
  /ENOENT|EACCES|EPERM|no such file|permission denied|not permitted|not found|does not exist|(cannot|could not|failed to|unable to) /i;
const FULL_PATH = /(?<![\w./:-])(~|)(\/[^\s'"`:,;()<>]*[^\s'"`:,;()<>.!?])/g;
/** A line that quotes what a test wants: an assertion, or a line of its diff. */
const QUOTES_TEST = /(?<![\w/.-])(assert|expect|want|should\b|(did not|to) (match|contain))|^\s*(E\s+)?[-+>] /i;
const REFUSED_SUDO =
  /^sudo: .*(no new privileges|must be owned by uid 0|owned by uid \d+, should be 0|effective uid is not 0)|sudo: Operation not permitted/;

export function findDeniedPaths(failure: Finding, home: string): DeniedPath[] {
  const expected = pathsIn(failure.expected ?? '', home);
  return reportedLines(failure).flatMap((line) => {
    const paths = pathsIn(line, home).filter((path) => !expected.includes(path));
    // What a hidden path says on macOS, a read-only one says too.
    return [
      ...(CANNOT_READ.test(line) ? paths.map((path): DeniedPath => ({ path, access: 'read' })) : []),
      ...(CANNOT_WRITE.test(line) ? paths.map((path): DeniedPath => ({ path, access: 'write' })) : []),
    ];
  });
}

export function isRefusedSudo(failure: Finding): boolean {
  return !failure.expected?.includes('sudo:') && reportedLines(failure).some((line) => REFUSED_SUDO.test(line));
}

/** The lines that say what happened, and not what a test expected. */
function reportedLines({ message, actual = '' }: Finding): string[] {
  return [...message.split('\n').filter((line) => !QUOTES_TEST.test(line)), ...actual.split('\n')];
}

function pathsIn(text: string, home: string): string[] {
  return [...text.matchAll(FULL_PATH)].map(([, tilde, rest]) => `${tilde ? home : ''}${rest}`);
}
