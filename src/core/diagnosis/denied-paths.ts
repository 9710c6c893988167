// The paths that a failed check says it could not use. Whether the confinement is why must then be tried.

export interface DeniedPath {
  path: string;
  access: 'read' | 'write';
}

const CANNOT_WRITE = /EROFS|read-only file system|operation not permitted|EPERM/i;
const CANNOT_READ =
  /ENOENT|EACCES|EPERM|no such file|permission denied|not permitted|not found|does not exist|(cannot|could not|failed to|unable to) /i;
const FULL_PATH = /(?<![\w./:-])(~|)(\/[^\s'"`:,;()<>]*[^\s'"`:,;()<>.])/g;

export function findDeniedPaths(text: string, home: string): DeniedPath[] {
  return text.split('\n').flatMap((line) => {
    const paths = [...line.matchAll(FULL_PATH)].map(([, tilde, rest]) => `${tilde ? home : ''}${rest}`);
    // What a hidden path says on macOS, a read-only one says too.
    return [
      ...(CANNOT_READ.test(line) ? paths.map((path): DeniedPath => ({ path, access: 'read' })) : []),
      ...(CANNOT_WRITE.test(line) ? paths.map((path): DeniedPath => ({ path, access: 'write' })) : []),
    ];
  });
}

export function isRefusedSudo(text: string): boolean {
  return /^sudo: .*(no new privileges|must be owned by uid 0|owned by uid \d+, should be 0|effective uid is not 0)|sudo: Operation not permitted/m.test(
    text,
  );
}
