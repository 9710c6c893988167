// Commits that are held back must not reach origin, so they travel between machines through the store, as packs.

import type { Store } from '../../../store/store.ts';
import { type Driver, ownerText } from '../../../store/tables/leases.ts';
import { addChunks, readStoredChunks, sharedFiles } from '../../../store/tables/run-files.ts';
import { isHeld, markHeld } from '../../../workspace/git/held-commits.ts';
import { packCommit } from '../../../workspace/git/refs.ts';
import type { Repository } from '../../../workspace/git/repository.ts';
import { CHUNK_BYTES } from '../../queries/shared-files.ts';

const PREFIX = 'held-';

export async function sendHeld(
  store: Store,
  repository: Repository,
  run: string,
  driver: Driver,
  commits: readonly string[],
): Promise<void> {
  for (const commit of commits) {
    const pack = await packCommit(repository, commit, false);
    // In one transaction, so that a reader finds all of a pack or none.
    await store.transaction(async (db) => {
      for (let from = 0; from < pack.length; from += CHUNK_BYTES) {
        const piece = { name: PREFIX + commit, from, bytes: pack.subarray(from, from + CHUNK_BYTES) };
        await addChunks(db, run, ownerText(driver), [piece]);
      }
    });
  }
}

/** Unpacks the held commits of `runs` into the repository's folder for new objects. */
export async function receiveHeld(store: Store, repository: Repository, runs: readonly string[]): Promise<void> {
  for (const run of runs) {
    for (const { name } of await store.withRetry((db) => sharedFiles(db, run))) {
      const commit = name.slice(PREFIX.length);
      if (!name.startsWith(PREFIX) || isHeld(repository, commit)) continue;
      const pieces = await store.withRetry((db) => readStoredChunks(db, run, name, 0));
      await repository.git.run(['unpack-objects', '-q'], { input: Buffer.concat(pieces.map(({ bytes }) => bytes)) });
      markHeld(repository, commit);
    }
  }
}
