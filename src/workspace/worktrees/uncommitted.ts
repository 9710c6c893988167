import fs from 'node:fs';
import path from 'node:path';
import type { LocalFiles } from '../../core/goal/goal.ts';
import { isInside } from '../../core/shared/paths.ts';
import { findFilesToCarry } from '../git/checkout.ts';
import { listIgnored, listIncluded } from '../git/included.ts';
import { dependencyPaths, editableInstallFiles, removeLogins } from '../packages/dependency-folders.ts';
import type { Projects } from '../packages/projects.ts';
import { environmentsAmong, usesPython } from '../packages/python.ts';
import { copyFromCheckout } from './copies.ts';
import { copyFolders, ignoredParts } from './folder-copies.ts';
import type { Worktree } from './worktree.ts';

export interface UncommittedOptions {
  /** The files that define the holdouts. `shown` is true only for the worktree in which the holdouts run. */
  holdouts: { files: readonly string[]; shown: boolean };
  /** The code is untrusted, so the worktree gets no copies of the user's own files. */
  foreign?: boolean;
  /** The user's uncommitted files that were left out of the base. */
  localFiles?: LocalFiles;
}

interface Uncommitted {
  /** The user's own files that the worktree got. */
  copied: string[];
  /** What the worktree got of the package managers' files. */
  dependencies: string[];
  /** The Python environments in the checkout, which cannot be copied. */
  environments: string[];
}

/** Copies what the checks may need of the checkout's files that are in no commit. */
export async function copyUncommitted(
  worktree: Worktree,
  projects: Projects,
  { foreign, holdouts, localFiles }: UncommittedOptions,
): Promise<Uncommitted> {
  const { repository, root } = worktree;
  const isWanted = (file: string): boolean => !holdouts.files.includes(file) && !fs.existsSync(path.join(root, file));
  const candidates = dependencyPaths(worktree, projects);
  const [own, included, ignored] = await Promise.all([
    foreign ? { secrets: [], included: [] } : findFilesToCarry(repository),
    foreign ? [] : listIncluded(repository, 'folders'),
    candidates.length > 0 || usesPython(projects) ? listIgnored(repository) : [],
  ]);
  const single = foreign ? [] : [...own.secrets, ...(localFiles?.large ?? [])];
  const listed = own.included.filter(isWanted);
  const dependencies = [...ignoredParts(candidates, ignored), ...editableInstallFiles(ignored)].filter(
    (file) => !included.some((folder) => isInside(file, folder)),
  );
  const met = await copyFolders(worktree, { included, dependencies, withheld: holdouts.files });
  removeLogins(worktree, dependencies, included);
  return {
    copied: [...new Set([...(await copyFromCheckout(worktree, single.filter(isWanted))), ...listed])],
    dependencies,
    environments: [...environmentsAmong(worktree, ignored), ...met],
  };
}
