// Works out how a worktree gets its packages, from the manifests and lockfiles in it.

import path from 'node:path';
import type { TreeChange } from '../../core/goal/scope.ts';
import { which } from '../../process/which.ts';
import { pathInListing } from '../git/git.ts';
import { readVersions } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { dependencyInstalls } from './dependency-folders.ts';
import { nodeInstalls, nodeModulesInCheckout } from './node-installs.ts';
import { dependenciesIn, findProjects, type Install, MANIFESTS, type Projects } from './projects.ts';
import { pythonInstalls } from './python-installs.ts';

export interface PackagePlan {
  /** node_modules folders to copy from the checkout, relative to the root. */
  copies: string[];
  installs: Install[];
  /** The installs that the checks may miss, and that cannot run because their program is not installed. */
  warnings: string[];
  /** A hash of all manifests and lockfiles. */
  manifests: string;
}

/** A key from `dependencyChange`. */
export type DependencyChange = string;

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
  return altering.map((change) => `${change.entry}\t${change.path}`).join('\0');
}

/** The manifests and lockfiles whose dependencies differ from those that are installed in the checkout. */
export function alteredManifests(change: DependencyChange): string[] {
  return change ? change.split('\0').map(pathInListing) : [];
}

/** `folder` is where the checks run. */
export async function planPackages(worktree: Worktree, folder: string, change: DependencyChange): Promise<PackagePlan> {
  return planFor(worktree, await findProjects(worktree, folder), alteredManifests(change));
}

export function planFor(worktree: Worktree, projects: Projects, altered: readonly string[]): PackagePlan {
  const wanted = [
    ...nodeInstalls(worktree, projects, altered),
    ...pythonInstalls(worktree, projects, altered),
    ...dependencyInstalls(worktree, altered),
  ];
  const installs = wanted.filter((install) => which(programOf(install), worktree.repository.env));
  const missed = wanted.filter((install) => !installs.includes(install) && (install.needed || !install.hasSubstitute));
  const replaced = installs.flatMap((install) => install.replaces ?? []);
  return {
    copies: nodeModulesInCheckout(worktree, projects).filter((modules) => !replaced.includes(modules)),
    installs,
    warnings: missed.map(describeMissing),
    manifests: projects.manifests,
  };
}

function programOf({ command }: Install): string {
  return command.slice(0, command.indexOf(' '));
}

function describeMissing(install: Install): string {
  const program = programOf(install);
  const project = install.folder === '.' ? 'the project' : `${install.folder}/`;
  return `${program} is not installed, so pawl did not install the packages of ${project}. If the checks need them, install ${program}.`;
}
