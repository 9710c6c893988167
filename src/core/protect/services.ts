// The files that define a service are protected like check scripts. The program that it serves is under test.

import { posix } from 'node:path';
import { composeCommands, type Service } from '../goal/services.ts';
import type { CheckScripts } from '../journal/check-scripts.ts';
import { findCheckScripts, type ReadBase } from './check-scripts.ts';
import { isShell, TOOLING } from './script-files.ts';

const COMPOSE_FILES = ['compose', 'docker-compose'].flatMap((name) =>
  ['yaml', 'yml', 'override.yaml', 'override.yml'].map((ending) => `${name}.${ending}`),
);

export async function findServiceScripts(
  services: readonly Service[],
  folder: string,
  read: ReadBase,
  packages: readonly string[],
): Promise<CheckScripts> {
  const starting = services.flatMap(({ run, setup }) => (setup ? [run, setup] : run));
  const controlling = services.flatMap(({ ready, stop }) => [ready ?? [], stop ?? []].flat());
  const started = await findCheckScripts(starting, folder, read, packages);
  const { scripts, makeTargets } = await findCheckScripts(controlling, folder, read, packages);
  const lines = [...starting];
  for (const file of started.scripts) {
    const text = (await read(file)) ?? '';
    if (isShell(file, text)) lines.push(text);
    if (isShell(file, text) || TOOLING.test(file)) scripts.push(file);
  }
  for (const file of lines.flatMap(composeFilesOf).map((name) => posix.join(folder, name)))
    if (!file.startsWith('../') && (await read(file)) !== undefined) scripts.push(file);
  return { scripts: [...new Set(scripts)], makeTargets: [...started.makeTargets, ...makeTargets] };
}

/** The files that the Compose commands in a script may read. Some of them may not exist. */
function composeFilesOf(script: string): string[] {
  return composeCommands(script).flatMap((words) => {
    const named = words.filter((word) => /\.ya?ml$/.test(word)).map((word) => word.replace(/^--file=/, ''));
    return named.length > 0 ? named : COMPOSE_FILES;
  });
}
