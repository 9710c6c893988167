// Works out how a worktree gets its packages, from the manifests and lockfiles in it.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { TreeChange } from '../../core/goal/scope.ts';
import { readJson } from '../../core/protect/formats/manifests.ts';
import { which } from '../../process/which.ts';
import { readIfExists } from '../files.ts';
import { pathInListing } from '../git/git.ts';
import { readVersions } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import type { Worktree } from '../worktrees/worktree.ts';

/**
 * The install command for each lockfile. pnpm and uv are told to copy. By default they hard-link from a store that the
 * checkout shares, so an edit would reach both.
 */
const INSTALL_COMMANDS: Record<string, string> = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile --prefer-offline --package-import-method=clone-or-copy',
  'package-lock.json': 'npm ci --prefer-offline --no-audit --no-fund',
  'npm-shrinkwrap.json': 'npm ci --prefer-offline --no-audit --no-fund',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'bun.lock': 'bun install --frozen-lockfile --backend=copyfile',
  'bun.lockb': 'bun install --frozen-lockfile --backend=copyfile',
  'uv.lock': 'uv sync --frozen --all-packages --link-mode=copy',
};
const INSTALL_WITHOUT_LOCKFILE =
  'npm install --no-package-lock --prefer-offline --no-audit --no-fund --fetch-retries=0';
const MANIFESTS = ['package.json', 'pnpm-workspace.yaml', ...Object.keys(INSTALL_COMMANDS)];
const DEPENDENCY_KEYS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
  'overrides',
  'resolutions',
  'workspaces',
  'pnpm',
];

export interface Install {
  /** Relative to the worktree's root. */
  folder: string;
  command: string;
  /** True if the worktree is useless without this install. Otherwise a failure is only a warning. */
  needed: boolean;
}

export interface PackagePlan {
  /** node_modules folders to copy from the checkout, relative to the root. */
  copies: string[];
  installs: Install[];
  /** A hash of all manifests and lockfiles. */
  manifests: string;
}

/** A key for what a change does to the dependencies. Empty if the change does not alter them. */
export async function dependencyChange(
  repository: Repository,
  baseTree: string,
  changes: readonly TreeChange[],
): Promise<string> {
  const touched = changes.filter((change) => MANIFESTS.includes(path.basename(change.path)));
  const sameDependencies = (await readVersions(repository, baseTree, touched)).map(
    ({ path: file, before, after }) =>
      file.endsWith('package.json') && dependenciesIn(before) === dependenciesIn(after),
  );
  const altering = touched.filter((_, at) => !sameDependencies[at]);
  return altering.map((change) => `${change.path} ${change.entry}`).join('\n');
}

function dependenciesIn(packageJson: string | undefined): string {
  try {
    const manifest = readJson(packageJson ?? '');
    const listed = DEPENDENCY_KEYS.filter((key) => Object.keys(manifest[key] ?? {}).length > 0);
    return listed.map((key) => `${key}: ${JSON.stringify(manifest[key])}`).join('\n');
  } catch {
    return '';
  }
}

/**
 * `folder` is where the checks run. `altered` means that the change has edited the dependencies, so a copy of the
 * checkout's packages is not enough.
 */
export async function planPackages(worktree: Worktree, folder: string, altered: boolean): Promise<PackagePlan> {
  const { checkout, env } = worktree.repository;
  const entries = await worktree.git.list([
    'ls-files',
    '-z',
    '--stage',
    '--',
    ...MANIFESTS.map((name) => `:(glob)**/${name}`),
  ]);
  const files = entries.map(pathInListing).filter((file) => !/(^|\/)node_modules\//.test(file));
  const above = folderAndParents(folder);
  const inCheckout = (dir: string, name: string): boolean => fs.existsSync(path.join(checkout, dir, name));
  const lockfileIn = (dir: string): string | undefined =>
    Object.keys(INSTALL_COMMANDS).find((name) => name !== 'uv.lock' && files.includes(path.join(dir, name)));

  const dirs = [...new Set([...above, ...files.map((file) => path.dirname(file))])];
  const installs = dirs.flatMap((dir): Install[] => {
    const lockfile = lockfileIn(dir);
    const installed = inCheckout(dir, 'node_modules');
    if (!lockfile || !(installed || above.includes(dir))) return [];
    const command = INSTALL_COMMANDS[lockfile] as string;
    if (lockfile === 'pnpm-lock.yaml' && (which('pnpm', env) || !installed))
      return [{ folder: dir, command, needed: true }];
    if (altered) return [{ folder: dir, command, needed: true }];
    if (installed) return [];
    const hasDependencies = dependenciesIn(readIfExists(path.join(worktree.root, dir, 'package.json'))) !== '';
    return hasDependencies ? [{ folder: dir, command, needed: false }] : [];
  });
  // A failed install may leave nothing. So node_modules is copied first, unless a required install replaces it.
  const replaced = (dir: string): boolean =>
    installs.some(
      (install) =>
        install.needed &&
        folderAndParents(dir).includes(install.folder) &&
        (dir === install.folder || !lockfileIn(dir)),
    );
  const copies = dirs.filter((dir) => inCheckout(dir, 'node_modules') && !replaced(dir));
  const unlocked = above.find((dir) => files.includes(path.join(dir, 'package.json')));
  if (altered && installs.length === 0 && unlocked)
    installs.push({ folder: unlocked, command: INSTALL_WITHOUT_LOCKFILE, needed: false });

  const python = dirs.filter(
    (dir) => files.includes(path.join(dir, 'uv.lock')) && (above.includes(dir) || inCheckout(dir, '.venv')),
  );
  installs.push(
    ...python.map((dir) => ({ folder: dir, command: uvSyncCommand(path.join(worktree.root, dir)), needed: true })),
  );
  const modules = (dir: string): string => path.join(dir, 'node_modules');
  return {
    copies: copies.map(modules),
    installs,
    manifests: createHash('sha256').update(entries.join()).digest('hex'),
  };
}

/** ".", "a" and "a/b" for "a/b". */
export function folderAndParents(folder: string): string[] {
  return folder === '' || folder === '.' ? ['.'] : [...folderAndParents(path.dirname(folder)), folder];
}

/** Many projects keep their test tools in an extra, which `uv sync` leaves out unless asked. */
function uvSyncCommand(project: string): string {
  try {
    const manifest = parseToml(readIfExists(path.join(project, 'pyproject.toml')) ?? '') as {
      project?: Record<string, object>;
    };
    const extras = Object.keys(manifest.project?.['optional-dependencies'] ?? {}).filter((name) =>
      /^(dev|tests?|testing)$/.test(name),
    );
    return [INSTALL_COMMANDS['uv.lock'], ...extras.map((name) => `--extra ${name}`)].join(' ');
  } catch {
    return INSTALL_COMMANDS['uv.lock'] as string;
  }
}
