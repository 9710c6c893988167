import fs from 'node:fs';
import path from 'node:path';

export type Env = Record<string, string | undefined>;

/** The full path of a program on `env.PATH`. */
export function which(program: string, env: Env): string | undefined {
  return (env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, program))
    .find(isProgram);
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A PATH for pawl's own shell scripts. The system's folders come first, so that the standard tools are used. */
export function systemPath(): string {
  return `/usr/bin:/bin:${process.env.PATH}`;
}
