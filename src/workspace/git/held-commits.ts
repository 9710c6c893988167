// The commits in a run's folder of objects that are held back from the user's repository. An empty file marks each.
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

/** It gets copies of the objects that it borrows from the user's repository, since no ref there keeps them. */
export async function holdCommit(repository: Repository, commit: string): Promise<void> {
  const packs = path.join(repository.objects, 'pack');
  fs.mkdirSync(packs, { recursive: true });
  await repository.git.run(['pack-objects', '--quiet', '--revs', path.join(packs, 'pack')], { input: `${commit}^!\n` });
  markHeld(repository, commit);
}

export function unmarkHeld({ objects }: Repository, commit: string): void {
  fs.rmSync(path.join(marksIn(objects), commit), { force: true });
}

/** If not, the folder has nothing that the user's repository lacks and a run could want. */
export function holdsCommits(objects: string): boolean {
  return fs.existsSync(marksIn(objects)) && fs.readdirSync(marksIn(objects)).length > 0;
}
