// Tracks which commits in a run's object folder are held back from the user's repository. An empty file marks each
// commit.
import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from './repository.ts';

function marksIn(objects: string): string {
  return path.join(objects, 'held');
}

export function isHeld({ objects }: Repository, commit: string): boolean {
  return fs.existsSync(path.join(marksIn(objects), commit));
}

export function markHeld({ objects }: Repository, commit: string): void {
  fs.mkdirSync(marksIn(objects), { recursive: true });
  fs.writeFileSync(path.join(marksIn(objects), commit), '');
}

/**
 * Holds a commit back. The objects that it borrows from the user's repository are copied, because no ref there protects
 * them from git's gc.
 */
export async function holdCommit(repository: Repository, commit: string): Promise<void> {
  const packs = path.join(repository.objects, 'pack');
  fs.mkdirSync(packs, { recursive: true });
  await repository.git.run(['pack-objects', '--quiet', '--revs', path.join(packs, 'pack')], { input: `${commit}^!\n` });
  markHeld(repository, commit);
}

export function unmarkHeld({ objects }: Repository, commit: string): void {
  fs.rmSync(path.join(marksIn(objects), commit), { force: true });
}

/**
 * Whether any commit is held back. If none is, the user's repository has everything in this folder that a run could
 * need.
 */
export function hasHeldCommits(objects: string): boolean {
  return fs.existsSync(marksIn(objects)) && fs.readdirSync(marksIn(objects)).length > 0;
}
