// Keeping a machine's mirrors usable and small.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import { gitIn } from '../git/git.ts';
import type { RunRef } from './mirror.ts';

const DRAFT = /\.[\da-f-]{36}$/;
/** Well past the timeout of a clone. */
const ABANDONED_MS = 60 * 60_000;

function inside(folder: string): string[] {
  return fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(folder).map((name) => path.join(folder, name))
    : [];
}

function clonesIn(home: string): string[] {
  return inside(path.join(home, 'mirrors')).flatMap(inside);
}

export function allMirrors(home: string): string[] {
  return clonesIn(home).filter((checkout) => !DRAFT.test(checkout) && fs.existsSync(path.join(checkout, '.git')));
}

/** Clones whose process died before their end. */
export function abandonedClones(home: string): string[] {
  const age = (folder: string): number =>
    Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  return clonesIn(home).filter((folder) => DRAFT.test(folder) && age(folder) > ABANDONED_MS);
}

/** Git leaves these when its machine dies, and then never updates the mirror again. */
export function clearMirrorLocks(home: string): void {
  for (const checkout of allMirrors(home))
    for (const file of ['', 'refs/mirror', 'refs/heads'].flatMap((folder) =>
      inside(path.join(checkout, '.git', folder)),
    ))
      if (file.endsWith('.lock')) fs.rmSync(file, { force: true });
}

/** The checkpoints and the branches that runs have in a mirror, or in any other clone. */
export async function mirroredRefs(checkout: string, env: Env): Promise<RunRef[]> {
  const lines = await gitIn(checkout, env).text(['for-each-ref', '--format=%(refname)']);
  return [...lines.matchAll(/^refs\/(?:heads\/)?pawl[/-]([a-z\d]+).*/gm)].map(([ref, run = '']) => ({ run, ref }));
}

/** Git gives up what only `refs` led to once that is two weeks old, which makes this safe beside a worker. */
export async function shrinkMirror(checkout: string, env: Env, refs: readonly string[]): Promise<void> {
  const git = gitIn(checkout, env);
  await git.run(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') });
  await git.run(['gc', '--quiet', '--prune=2.weeks.ago']);
}
