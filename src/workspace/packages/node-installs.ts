// Decides, for each JavaScript project, between an install and a copy of the checkout's node_modules.

import path from 'node:path';
import { readIfExists } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import {
  dependenciesIn,
  folderAndParents,
  foldersWith,
  type Install,
  inCheckout,
  NODE_LOCKFILES,
  NODE_MANIFESTS,
  type Projects,
} from './projects.ts';

type Lockfile = (typeof NODE_LOCKFILES)[number];

/** pnpm and Bun are told to copy. By default they hard-link from a store that the checkout shares. */
const INSTALL_COMMANDS: Record<Lockfile, string> = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile --prefer-offline --package-import-method=clone-or-copy',
  'package-lock.json': 'npm ci --prefer-offline --no-audit --no-fund',
  'npm-shrinkwrap.json': 'npm ci --prefer-offline --no-audit --no-fund',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'bun.lock': 'bun install --frozen-lockfile --backend=copyfile',
  'bun.lockb': 'bun install --frozen-lockfile --backend=copyfile',
};
const INSTALL_WITHOUT_LOCKFILE =
  'npm install --no-package-lock --prefer-offline --no-audit --no-fund --fetch-retries=0';
/** A package manager leaves one of these in the topmost node_modules of an install. */
const INSTALL_RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
/** Yarn's Plug'n'Play has these in place of node_modules. They hold paths from the checkout, so a copy would not work. */
const PLUG_AND_PLAY = ['.pnp.cjs', '.pnp.js'];

/** The checkout's node_modules folders, relative to the root. */
export function nodeModulesInCheckout(worktree: Worktree, projects: Projects): string[] {
  return nodeFolders(projects)
    .map((folder) => path.join(folder, 'node_modules'))
    .filter((modules) => inCheckout(worktree, modules));
}

/** `altered` are the manifests whose dependencies differ from those in the checkout. */
export function nodeInstalls(worktree: Worktree, projects: Projects, altered: readonly string[]): Install[] {
  const alteredRoots = foldersWith(altered, NODE_MANIFESTS).map((folder) => installRoot(worktree, projects, folder));
  const modules = nodeModulesInCheckout(worktree, projects);
  return nodeFolders(projects).flatMap((folder): Install[] => {
    const installed = modules.includes(path.join(folder, 'node_modules'));
    const plugAndPlay = PLUG_AND_PLAY.some((name) => inCheckout(worktree, folder, name));
    if (!installed && !plugAndPlay && !projects.above.includes(folder)) return [];
    const needed = alteredRoots.includes(folder);
    const lockfile = lockfileIn(projects, folder);
    // This install goes on top of a copy, because no lockfile says what the rest must be.
    if (!lockfile) return needed ? [{ folder, command: INSTALL_WITHOUT_LOCKFILE, needed: false }] : [];
    const lacksPackages =
      !installed && dependenciesIn(readIfExists(path.join(worktree.root, folder, 'package.json'))) !== '';
    if (!needed && !lacksPackages && !plugAndPlay && lockfile !== 'pnpm-lock.yaml') return [];
    const replaces = modules.filter((each) => installRoot(worktree, projects, path.dirname(each)) === folder);
    return [{ folder, command: INSTALL_COMMANDS[lockfile], needed, hasSubstitute: installed, replaces }];
  });
}

function nodeFolders({ above, files }: Projects): string[] {
  return [...new Set([...above, ...foldersWith(files, NODE_MANIFESTS)])];
}

function lockfileIn({ files }: Projects, folder: string): Lockfile | undefined {
  return NODE_LOCKFILES.find((name) => files.has(path.join(folder, name)));
}

/** The folder whose install serves `folder`. For a member of a workspace, that is the workspace's root. */
function installRoot(worktree: Worktree, projects: Projects, folder: string): string | undefined {
  const chain = folderAndParents(folder);
  const hasOwnInstall = (each: string): boolean =>
    lockfileIn(projects, each) !== undefined ||
    INSTALL_RECORDS.some((name) => inCheckout(worktree, each, 'node_modules', name));
  return chain.findLast(hasOwnInstall) ?? chain.find((each) => projects.files.has(path.join(each, 'package.json')));
}
