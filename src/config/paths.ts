// Where a repository, and the user, keep pawl's files.

import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../process/which.ts';

function findConfigIn(folder: string): string | undefined {
  return ['config.yaml', 'config.yml'].map((name) => path.join(folder, name)).find((name) => fs.existsSync(name));
}

export function findConfigFile(checkout: string): string | undefined {
  return findConfigIn(path.join(checkout, '.pawl'));
}

export function findUserSettingsFile(env: Env): string | undefined {
  const configHome = env.XDG_CONFIG_HOME || (env.HOME && path.join(env.HOME, '.config'));
  return configHome ? findConfigIn(path.join(configHome, 'pawl')) : undefined;
}

export function loopsFolderPath(checkout: string): string {
  return path.join(checkout, '.pawl', 'loops');
}

/** The path of each loop file, by the loop's name. Editors' temporary files and a README are skipped. */
export function listLoopFiles(checkout: string): Map<string, string> {
  const folder = loopsFolderPath(checkout);
  const names = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder).sort() : [];
  return new Map(
    names
      .filter((name) => /^(?![.#~]|readme\.md$).+\.md$/i.test(name))
      .map((name) => [name.slice(0, -'.md'.length), `${folder}${path.sep}${name}`]),
  );
}
