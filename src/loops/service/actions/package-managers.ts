// The commands that give a runner the project's package managers. A runner comes with npm, Yarn 1 and pipx.

import path from 'node:path';
import { readJson } from '../../../core/protect/formats/manifests.ts';
import { readIfExists } from '../../../workspace/files.ts';
import { foldersWith } from '../../../workspace/packages/projects.ts';

/** The major version of pnpm that reads each major version of its lockfile. */
const PNPM_OF_LOCKFILE: Record<string, string> = { 5: '7', 6: '8', 9: '10' };

/** A worktree borrows the environments of Poetry and Pipenv from the checkout, so the checkout must have them. */
const PYTHON_TOOLS = [
  { tool: 'uv', lockfile: 'uv.lock' },
  { tool: 'poetry', lockfile: 'poetry.lock', install: 'poetry install --no-interaction' },
  { tool: 'pipenv', lockfile: 'Pipfile.lock', install: 'pipenv sync --dev' },
];

/** `files` are the checkout's files, relative to its root. */
export function packageManagerCommands(checkout: string, files: readonly string[]): string[] {
  const topmost = (...lockfiles: string[]): string | undefined => {
    const [folder] = foldersWith(files, lockfiles).sort((a, b) => depthOf(a) - depthOf(b));
    return folder === undefined ? undefined : path.join(checkout, folder);
  };
  const commands: string[] = [];
  const pnpm = topmost('pnpm-lock.yaml');
  if (pnpm) commands.push(`npm install --global pnpm@${pinnedVersion(pnpm, 'pnpm') ?? pnpmOfLockfile(pnpm)}`);
  const bun = topmost('bun.lock', 'bun.lockb');
  if (bun) commands.push(`npm install --global bun@${pinnedVersion(bun, 'bun') ?? 'latest'}`);
  const yarn = topmost('yarn.lock');
  const yarnVersion = yarn && pinnedVersion(yarn, 'yarn');
  if (yarnVersion) commands.push('corepack enable yarn', `corepack install --global yarn@${yarnVersion}`);
  for (const { tool, lockfile, install } of PYTHON_TOOLS) {
    if (topmost(lockfile)) commands.push(`pipx install ${tool}`);
    if (install && files.includes(lockfile)) commands.push(install);
  }
  return commands;
}

function depthOf(folder: string): number {
  return folder === '.' ? 0 : folder.split('/').length;
}

/** The version in `packageManager`, if it is a plain one. It becomes part of a shell command. */
function pinnedVersion(folder: string, tool: string): string | undefined {
  try {
    const { packageManager } = readJson(readIfExists(path.join(folder, 'package.json')) ?? '{}');
    const [, name, version] = /^(\w+)@(\d[\w.-]*)(\+[\w.]+)?$/.exec(String(packageManager)) ?? [];
    return name === tool ? version : undefined;
  } catch {
    return undefined;
  }
}

function pnpmOfLockfile(folder: string): string {
  const lockfile = readIfExists(path.join(folder, 'pnpm-lock.yaml')) ?? '';
  const [, major = ''] = /^lockfileVersion: ['"]?(\d+)/m.exec(lockfile) ?? [];
  return PNPM_OF_LOCKFILE[major] ?? 'latest';
}
