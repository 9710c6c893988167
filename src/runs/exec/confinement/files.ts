// Finding and reading the user's files, and turning them into rules.
import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import type { Access, PathRule } from '../../../core/security/path-rules.ts';
import type { Env } from '../../../process/which.ts';
import { readIfExists, realPath } from '../../../workspace/files.ts';

/** The real paths of the files that exist. Devices are left out, such as a history file that is linked to /dev/null. */
export function existingPaths(files: readonly string[]): string[] {
  return files
    .filter((file) => path.isAbsolute(file) && fs.existsSync(file) && !fs.statSync(file).isCharacterDevice())
    .map(realPath);
}

export function rulesFor(access: Access, files: readonly string[]): PathRule[] {
  return existingPaths(files).map((file) => ({ path: file, access }));
}

/** Empty for a file that is missing or cannot be read. That is safe: pawl's commands cannot read such a file either. */
export function readSettings(file: string): string {
  try {
    return readIfExists(file) ?? '';
  } catch {
    return '';
  }
}

/** The paths in a folder. Empty for a folder that is missing or cannot be read. */
export function filesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}

/** Replaces a leading `~` with the home folder. */
export function expandHome(files: readonly string[] | undefined, env: Env): string[] {
  return (files ?? []).map((file) => file.replace(/^~(?=\/|$)/, () => userHome(env)));
}

/** The variables that move a file or a folder out of the home folder. */
const MOVED_BY: readonly (readonly [start: string, variable: string])[] = [
  ['.config/', 'XDG_CONFIG_HOME'],
  ['.local/share/', 'XDG_DATA_HOME'],
  ['.cargo/', 'CARGO_HOME'],
  ['.docker/', 'DOCKER_CONFIG'],
  ['.gradle/', 'GRADLE_USER_HOME'],
  ['.npmrc', 'NPM_CONFIG_USERCONFIG'],
  ['.npmrc', 'npm_config_userconfig'],
  ['.pip/pip.conf', 'PIP_CONFIG_FILE'],
];

/** The path of each name in the home folder, and also the path to which one of the user's variables has moved it. */
export function inHome(names: readonly string[], env: Env): string[] {
  return names.flatMap((name) => [
    path.join(userHome(env), name),
    ...MOVED_BY.filter(([start, variable]) => name.startsWith(start) && env[variable]).map(([start, variable]) =>
      path.join(env[variable] ?? '', name.slice(start.length)),
    ),
  ]);
}

/** For each file that `clean` changes, returns a rule that hides the file and shows the cleaned copy instead. */
export function cleanedFiles(files: readonly string[], scratch: string, clean: (text: string) => string): PathRule[] {
  return [...new Set(existingPaths(files))].flatMap((file): PathRule[] => {
    const text = readSettings(file);
    const cleaned = text && clean(text);
    if (cleaned === text) return [];
    const standIn = path.join(fs.mkdtempSync(path.join(scratch, 'settings-')), path.basename(file));
    fs.writeFileSync(standIn, cleaned);
    return [{ path: file, access: 'hidden', standIn }];
  });
}

/** Variables that point git and npm to the cleaned copies, for a system that cannot mount a copy over the original. */
export function variablesForCopies(rules: readonly PathRule[], env: Env): Env {
  const copyOf = (...names: string[]): string | undefined =>
    existingPaths(inHome(names, env))
      .map((file) => rules.find((rule) => rule.path === file)?.standIn)
      .find(Boolean);
  const git = copyOf('.gitconfig', '.config/git/config');
  const npm = copyOf('.npmrc');
  return { ...(git && { GIT_CONFIG_GLOBAL: git }), ...(npm && { npm_config_userconfig: npm }) };
}
