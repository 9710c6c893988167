import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../core/shared/paths.ts';
import { readIfExists, removeTree } from '../files.ts';
import { copiedFolders } from '../worktrees/folder-copies.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { copyNodeModules, dropCaches, fingerprint } from './node-modules.ts';
import type { PackagePlan } from './plan.ts';

/** Runs a command in a folder of the worktree. Returns why it failed, if it did. */
export type RunSetup = (command: string, folder: string) => Promise<string | undefined>;

const COPIED = 'a copy of node_modules';

export interface Installation {
  /** A description of each thing that was done, for the user. */
  done: string[];
  warnings: string[];
  failure?: string;
  /** Why a project got no packages, where the checkout has none either. */
  whyNoPackages?: string;
}

/**
 * Carries out a plan. The slot's existing node_modules folders are reused only if neither they nor their sources have
 * changed.
 */
export async function installPackages(worktree: Worktree, plan: PackagePlan, run: RunSetup): Promise<Installation> {
  const { slot, repository } = worktree;
  const record = path.join(slot, 'packages');
  const present = await untrackedNodeModules(worktree);
  const originals = plan.copies.map((copy) => path.join(repository.checkout, copy));
  // Copies do not depend on the manifests, so a new version number does not make them stale.
  const source = `${plan.installs.length > 0 ? plan.manifests : plan.copies.join()} ${await fingerprint(originals)}`;
  const stamp = async (folders: string[]): Promise<string> => `${source} ${await fingerprint(folders)}`;
  const linked = present.some((folder) => !fs.lstatSync(folder).isDirectory());
  const untouched = !linked && readIfExists(record) === (await stamp(present));
  const installation: Installation = {
    done: plan.copies.length > 0 ? [COPIED] : [],
    warnings: [...plan.warnings],
    whyNoPackages: plan.warnings[0],
  };
  for (const folder of untouched ? present : []) await dropCaches(folder);
  const hasNoPackages = present.length === 0 && plan.copies.length === 0;
  if ((untouched || hasNoPackages) && plan.installs.length === 0) return installation;

  fs.rmSync(record, { force: true });
  if (!untouched) await replaceWithCopies(worktree, present, plan.copies);
  for (const { command, folder, needed, hasSubstitute, replaces = [], finish } of plan.installs) {
    const failure = await run(command, folder);
    finish?.(failure !== undefined);
    if (failure === undefined) {
      installation.done.push(command.replace(/ --(?!frozen).*/, ''));
      continue;
    }
    if (needed) return { ...installation, failure };
    const halfMade = replaces.map((modules) => path.join(worktree.root, modules));
    await replaceWithCopies(worktree, halfMade, replaces);
    if (replaces.length > 0 && !installation.done.includes(COPIED)) installation.done.push(COPIED);
    noteFailure(installation, failure, hasSubstitute);
  }
  fs.writeFileSync(record, await stamp(await untrackedNodeModules(worktree)));
  return installation;
}

function noteFailure(installation: Installation, failure: string, hasSubstitute: boolean | undefined): void {
  installation.warnings.push(hasSubstitute ? `${failure}\npawl goes on with the packages of your checkout.` : failure);
  if (!hasSubstitute) installation.whyNoPackages ??= failure;
}

async function replaceWithCopies(worktree: Worktree, present: string[], copies: readonly string[]): Promise<void> {
  for (const folder of present) await removeTree(folder);
  for (const copy of copies) {
    // If the folder exists, its packages are committed, and git has already checked them out.
    if (!fs.existsSync(path.join(worktree.root, copy))) await copyNodeModules(worktree, copy);
  }
}

/** Leaves out those that came as part of a larger folder. */
async function untrackedNodeModules(worktree: Worktree): Promise<string[]> {
  const { git, root } = worktree;
  const copied = copiedFolders(worktree);
  const found = await git.list(['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude=node_modules']);
  return found
    .map((entry) => path.join(root, entry.replace(/\/$/, '')))
    .filter((folder) => path.basename(folder) === 'node_modules' && !copied.some((parent) => isInside(folder, parent)));
}
