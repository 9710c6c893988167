import path from 'node:path';
import type { DeclaredPackages } from '../../core/diagnosis/missing-packages.ts';
import { readJson } from '../../core/protect/formats/manifests.ts';
import { readIfExists } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { findProjects, foldersWith } from './projects.ts';
import { readToml, type Table, textAt, valueAt } from './toml.ts';

const NODE_KEYS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

/** What the installs of a worktree's projects would bring. */
export async function findDeclaredPackages(worktree: Worktree): Promise<DeclaredPackages> {
  const { files } = await findProjects(worktree, '.');
  const named = (name: string): string[] =>
    foldersWith(files, [name]).map((folder) => path.join(worktree.root, folder, name));
  return {
    node: named('package.json').flatMap(nodePackagesIn),
    python: named('uv.lock').flatMap(pythonPackagesIn),
  };
}

function nodePackagesIn(manifestFile: string): string[] {
  try {
    const manifest = readJson(readIfExists(manifestFile) ?? '');
    return NODE_KEYS.flatMap((key) => Object.keys(manifest[key] ?? {}));
  } catch {
    // The package manager reports a broken manifest itself.
    return [];
  }
}

/** Leaves out the project's own packages, whose modules a goal may add. */
function pythonPackagesIn(lockfile: string): string[] {
  const entries = valueAt(readToml(lockfile), 'package');
  const isOwn = (entry: Table): boolean => ['editable', 'virtual'].some((key) => textAt(entry, 'source', key));
  const packages: Table[] = Array.isArray(entries) ? entries : [];
  return packages.filter((entry) => !isOwn(entry)).flatMap((entry) => textAt(entry, 'name') ?? []);
}
