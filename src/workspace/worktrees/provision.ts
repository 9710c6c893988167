// Turns a slot in any state into a clean worktree that the checks can run in, and releases the slot afterwards.

import fs from 'node:fs';
import path from 'node:path';
import { formatList } from '../../core/shared/text.ts';
import { removeTree } from '../files.ts';
import { listIncludedSiblings } from '../git/included.ts';
import type { Repository } from '../git/repository.ts';
import { type Installation, installPackages, type RunSetup } from '../packages/install.ts';
import { alteredManifests, type DependencyChange, planFor } from '../packages/plan.ts';
import { findProjects } from '../packages/projects.ts';
import { preparePython } from '../packages/python.ts';
import { removePython } from '../packages/python-record.ts';
import { fillSubmodules, removeSubmodules } from '../submodules/fill.ts';
import { markStartOfSubmodules } from '../submodules/work.ts';
import { setFiles, showCommit } from './contents.ts';
import { copyFromCheckout } from './copies.ts';
import { hideFiles, unhideFiles } from './hidden.ts';
import { heldOverlay, removeOverlay, setOverlay } from './overlay.ts';
import { emptySlot, poolIsFull, removeSlot, returnSlot, unlinkWorktree } from './pool.ts';
import { createPrivateRepository, setHead } from './private-repository.ts';
import { copySiblings, removeSiblings } from './siblings.ts';
import { copyUncommitted, type UncommittedOptions } from './uncommitted.ts';
import {
  clearIndexLock,
  createWorktree,
  listDirtyFiles,
  openWorktree,
  setCarried,
  type Worktree,
  writeFiles,
} from './worktree.ts';

export interface ProvisionOptions extends UncommittedOptions {
  commit: string;
  /** Where the checks run, relative to the worktree's root. */
  folder: string;
  /** How the commit's dependencies differ from those installed in the checkout. */
  altered: DependencyChange;
  setup?: string;
  run: RunSetup;
}

/**
 * Gives the slot a worktree with the files of `commit` and no others. Only node_modules is kept, for `provision` to
 * check.
 */
export async function checkOut(repository: Repository, slot: string, commit: string): Promise<Worktree> {
  const used = openWorktree(repository, slot);
  const reusable =
    used && path.basename(used.root) === path.basename(repository.checkout) && (await cleanWorktree(used));
  if (!reusable) await emptySlot(slot);
  const worktree = reusable ? used : createWorktree(repository, slot);
  await Promise.all([writeFiles(worktree, commit), createPrivateRepository(worktree, commit)]);
  await setHead(worktree, commit);
  return worktree;
}

/** Removes the private repository, and every untracked and ignored file except node_modules. False if that fails. */
async function cleanWorktree(worktree: Worktree): Promise<boolean> {
  try {
    clearIndexLock(worktree);
    setCarried(worktree, []);
    await unlinkWorktree(worktree.slot);
    await removeTree(path.join(worktree.root, '.git'));
    await unhideFiles(worktree);
    removeOverlay(worktree);
    await removePython(worktree);
    await removeSubmodules(worktree);
    await removeSiblings(worktree);
    await worktree.git.run(['clean', '-ffdxq', '--exclude=node_modules']);
    return true;
  } catch {
    return false;
  }
}

/**
 * Adds what git does not hold: submodules, local files and packages. `carried` lists the files added here, which no
 * change may include.
 */
export async function provision(
  worktree: Worktree,
  options: ProvisionOptions,
): Promise<Installation & { carried: string[] }> {
  const { repository, root } = worktree;
  const { folder, setup, run } = options;
  const warnings = await fillSubmodules(worktree);
  const overlaid = heldOverlay(repository, options.localFiles?.secret);
  if (overlaid.length > 0) {
    setOverlay(worktree, overlaid);
    await setFiles(worktree, options.commit);
  }
  const { files: holdoutFiles, shown } = options.holdouts;
  const projects = await findProjects(worktree, folder);
  const { copied, dependencies, environments } = await copyUncommitted(worktree, projects, options);
  if (!options.foreign) await copySiblings(worktree, listIncludedSiblings(repository));
  if (!shown) await hideFiles(worktree, holdoutFiles);
  await showCommit(worktree, options.commit);
  fs.mkdirSync(path.join(root, folder), { recursive: true });

  const altered = alteredManifests(options.altered);
  const venvs = await preparePython(worktree, projects, environments, altered);
  const packages = await installPackages(worktree, planFor(worktree, projects, altered), run);
  const done = [...packages.done];
  if (dependencies.length > 0) done.push(`a copy of ${formatList(dependencies, 3)}`);
  if (venvs.length > 0) done.push('the packages of your virtual environment');
  if (setup) done.push(setup);
  warnings.push(...packages.warnings);
  // With a set-up command, a failed install is only a warning. The user may have written the command because the usual
  // install fails.
  if (setup && packages.failure) warnings.push(packages.failure);
  const failure = setup ? withEarlier(await run(setup, folder), packages.failure) : packages.failure;

  const known = [...copied, ...venvs.map((venv) => path.relative(root, venv)).filter((venv) => !venv.startsWith('..'))];
  setCarried(worktree, known);
  await markStartOfSubmodules(worktree);
  const { untracked, modified } = await listDirtyFiles(worktree);
  const carried = [...known, ...untracked];
  setCarried(worktree, carried);
  if (modified.length > 0) {
    warnings.push(`Set-up changed tracked files, and pawl put them back: ${formatList([...new Set(modified)])}.`);
    await setFiles(worktree, options.commit);
  }
  if (shown) await copyFromCheckout(worktree, holdoutFiles);
  return { done, warnings, failure, carried, whyNoPackages: setup ? undefined : packages.whyNoPackages };
}

/** A failed install may be why the set-up command failed, so the message has both. */
function withEarlier(failure: string | undefined, earlier: string | undefined): string | undefined {
  return failure && earlier ? `${earlier}\n${failure}` : failure;
}

/** Returns a slot to its pool. Only call this when all the work in the slot is in a checkpoint. */
export async function releaseSlot(repository: Repository, slot: string): Promise<void> {
  const worktree = poolIsFull(slot) ? undefined : openWorktree(repository, slot);
  if (worktree && (await cleanWorktree(worktree))) await returnSlot(slot);
  else await removeSlot(slot);
}
