// Finds the projects in a worktree by their manifests and lockfiles.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readJson } from '../../core/protect/formats/manifests.ts';
import { pathInListing } from '../git/git.ts';
import type { Worktree } from '../worktrees/worktree.ts';

/** Where a folder has several, the first one counts. */
export const NODE_LOCKFILES = [
  'pnpm-lock.yaml',
  'package-lock.json',
  'npm-shrinkwrap.json',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
] as const;
export const NODE_MANIFESTS: readonly string[] = ['package.json', 'pnpm-workspace.yaml', ...NODE_LOCKFILES];
/** An edit to one of these files may call for an install. */
export const MANIFESTS: readonly string[] = [
  ...NODE_MANIFESTS,
  'uv.lock',
  'poetry.lock',
  'Pipfile.lock',
  'composer.json',
  'composer.lock',
  'Gemfile',
  'Gemfile.lock',
  'mix.exs',
  'mix.lock',
];
/** These files only show what kind of project a folder holds. */
const MARKERS = ['*.py', 'pyproject.toml', 'hatch.toml', 'Pipfile', 'Cargo.toml', 'Podfile', 'bower.json'];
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

/** All paths are relative to the root. */
export interface Projects {
  /** The tracked manifests, lockfiles and markers. */
  files: ReadonlySet<string>;
  /** The folder in which the checks run, and its parents. */
  above: string[];
  /** A hash of all manifests and lockfiles. */
  manifests: string;
}

export interface Install {
  /** Relative to the worktree's root. */
  folder: string;
  command: string;
  /** True if the checkout's packages cannot serve in its place. Otherwise a failure is only a warning. */
  needed: boolean;
  /** The checkout has this project's packages. */
  hasSubstitute?: boolean;
  /** The checkout's node_modules folders that are copied only if this install fails. */
  replaces?: string[];
  /** Called after the command. */
  finish?: (failed: boolean) => void;
}

/** `folder` is where the checks run. */
export async function findProjects({ git }: Worktree, folder: string): Promise<Projects> {
  const patterns = [...MANIFESTS, ...MARKERS].map((name) => `:(glob)**/${name}`);
  const entries = await git.list(['ls-files', '-z', '--stage', '--', ...patterns]);
  const manifests = entries.filter((entry) => MANIFESTS.includes(path.basename(pathInListing(entry))));
  return {
    files: new Set(entries.map(pathInListing).filter((file) => !/(^|\/)node_modules\//.test(file))),
    above: folderAndParents(folder),
    manifests: createHash('sha256').update(manifests.join()).digest('hex'),
  };
}

/** The folders of those `files` that have one of the `names`. */
export function foldersWith(files: Iterable<string>, names: readonly string[]): string[] {
  const named = [...files].filter((file) => names.includes(path.basename(file)));
  return [...new Set(named.map((file) => path.dirname(file)))];
}

/** ".", "a" and "a/b" for "a/b". */
export function folderAndParents(folder: string): string[] {
  return folder === '' || folder === '.' ? ['.'] : [...folderAndParents(path.dirname(folder)), folder];
}

export function inCheckout({ repository }: Worktree, ...parts: string[]): boolean {
  return fs.existsSync(path.join(repository.checkout, ...parts));
}

export function dependenciesIn(packageJson: string | undefined): string {
  try {
    const manifest = readJson(packageJson ?? '');
    const listed = DEPENDENCY_KEYS.filter((key) => Object.keys(manifest[key] ?? {}).length > 0);
    return listed.map((key) => `${key}: ${JSON.stringify(manifest[key])}`).join('\n');
  } catch {
    return '';
  }
}
