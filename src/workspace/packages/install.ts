import fs from 'node:fs';
import path from 'node:path';
import { readIfExists, removeTree } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { copyNodeModules, dropCaches, fingerprint } from './node-modules.ts';
import type { PackagePlan } from './plan.ts';

/** Runs a command in a folder of the worktree. Returns why it failed, if it did. */
export type RunSetup = (command: string, folder: string) => Promise<string | undefined>;

export interface Installation {
  /** A description of each thing that was done, for the user. */
  done: string[];
  warnings: string[];
  failure?: string;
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
  const installation: Installation = { done: plan.copies.length > 0 ? ['a copy of node_modules'] : [], warnings: [] };
  for (const folder of untouched ? present : []) await dropCaches(folder);
  if (untouched && plan.installs.length === 0) return installation;

  fs.rmSync(record, { force: true });
  if (!untouched) await replaceWithCopies(worktree, present, plan.copies);
  for (const { command, folder, needed } of plan.installs) {
    const failure = await run(command, folder);
    if (failure && needed) return { ...installation, failure };
    if (failure) installation.warnings.push(failure);
    else installation.done.push(command.replace(/ --(?!frozen).*/, ''));
  }
  fs.writeFileSync(record, await stamp(await untrackedNodeModules(worktree)));
  return installation;
}

async function replaceWithCopies(
  { root, repository }: Worktree,
  present: string[],
  copies: readonly string[],
): Promise<void> {
  for (const folder of present) await removeTree(folder);
  for (const copy of copies) {
    // If the folder exists, its packages are committed, and git has already checked them out.
    if (!fs.existsSync(path.join(root, copy))) await copyNodeModules(repository.checkout, root, copy);
  }
}

async function untrackedNodeModules({ git, root }: Worktree): Promise<string[]> {
  const found = await git.list(['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude=node_modules']);
  return found
    .map((entry) => path.join(root, entry.replace(/\/$/, '')))
    .filter((folder) => path.basename(folder) === 'node_modules');
}
