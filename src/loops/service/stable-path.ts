// Paths for a unit, which must still work after an upgrade and after the user's shell has ended.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import { realPath } from '../../workspace/files.ts';

/** fnm makes a link for each shell, in a folder that is emptied at logout. */
const PER_SHELL = /\/fnm_multishells?[/_]/;

/** Package managers remove the folder of an old version, and keep a link to the current one. */
const CURRENT_VERSION: readonly [versioned: RegExp, link: string][] = [
  [/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/'],
  [/^\/snap\/([^/]+)\/[^/]+\//, '/snap/$1/current/'],
];

/** Keeps the links in a path, since they outlast the version that they lead to. A link that ends with the shell is resolved. */
export function lastingPath(file: string): string {
  return PER_SHELL.test(file) ? realPath(file) : file;
}

export function lastingSearchPath(env: Env): string[] {
  return [...new Set((env.PATH ?? '').split(path.delimiter).filter(Boolean).map(lastingPath))];
}

/** A link that leads to this very Node, or else its real path. */
export function lastingNode(execPath: string, env: Env): string {
  const real = realPath(execPath);
  const links = [
    ...CURRENT_VERSION.map(([versioned, link]) => real.replace(versioned, link)),
    ...lastingSearchPath(env).map((folder) => path.join(folder, 'node')),
  ];
  const leadsHere = (link: string): boolean => path.isAbsolute(link) && fs.existsSync(link) && realPath(link) === real;
  return links.find((link) => link !== real && leadsHere(link)) ?? real;
}
