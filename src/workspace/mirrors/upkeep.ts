// Keeping a machine's mirrors usable and small.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import { gitIn } from '../git/git.ts';
import type { RunRef } from './mirror.ts';

const DRAFT = /\.[\da-f-]{36}$/;
/** Much longer than the timeout of a clone. */
const ABANDONED_MS = 60 * 60_000;

function listPaths(folder: string): string[] {
  return fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(folder).map((name) => path.join(folder, name))
    : [];
}

function clonesIn(home: string): string[] {
  return listPaths(path.join(home, 'mirrors')).flatMap(listPaths);
}

export function allMirrors(home: string): string[] {
  return clonesIn(home).filter((checkout) => !DRAFT.test(checkout) && fs.existsSync(path.join(checkout, '.git')));
}

/** The temporary folders of clones whose process died. */
export function abandonedClones(home: string): string[] {
  const age = (folder: string): number =>
    Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  return clonesIn(home).filter((folder) => DRAFT.test(folder) && age(folder) > ABANDONED_MS);
}

/** Removes the lock files that git leaves when its machine dies. With them, git would never update the mirror again. */
export function clearMirrorLocks(home: string): void {
  for (const checkout of allMirrors(home)) {
    const folders = ['', 'refs/mirror', 'refs/heads'].map((folder) => path.join(checkout, '.git', folder));
    const locks = folders.flatMap(listPaths).filter((file) => file.endsWith('.lock'));
    for (const lock of locks) fs.rmSync(lock, { force: true });
  }
}

/** The checkpoints and the branches that runs have in a mirror, or in any other clone. */
export async function mirroredRefs(checkout: string, env: Env): Promise<RunRef[]> {
  const lines = await gitIn(checkout, env).text(['for-each-ref', '--format=%(refname)']);
  return [...lines.matchAll(/^refs\/(?:heads\/)?pawl[/-]([a-z\d]+).*/gm)].map(([ref, run = '']) => ({ run, ref }));
}

/**
 * Deletes `refs` and runs git's gc. Git only removes unreachable objects that are two weeks old, so this is safe while
 * a worker runs.
 */
export async function shrinkMirror(checkout: string, env: Env, refs: readonly string[]): Promise<void> {
  const git = gitIn(checkout, env);
  await git.run(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') });
  await git.run(['gc', '--quiet', '--prune=2.weeks.ago']);
}
