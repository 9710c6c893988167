// In a fleet, the journal never names a commit that another worker could not get.

import { isHeld, markHeld } from '../../../workspace/git/held-commits.ts';
import { sendCommits } from '../../../workspace/mirrors/mirror.ts';
import { withOrigin } from '../../host.ts';
import type { DrivenRun } from '../backend.ts';
import { sendHeld } from './held-commits.ts';

export async function pushCommits(
  { host, repository }: DrivenRun,
  id: string,
  commits: readonly string[],
  onWait?: () => void,
): Promise<void> {
  onWait?.();
  await withOrigin(host, 'push', () => sendCommits(repository, id, commits));
}

/** A commit that is held back goes through the store, and so does one that origin does not take. */
export async function shareCheckpoint(
  run: DrivenRun,
  commits: readonly string[],
  onShared?: () => void,
): Promise<void> {
  const { journal, repository, host, driver, setWorking } = run;
  const { id } = journal.state;
  const held = commits.filter((commit) => isHeld(repository, commit));
  const clean = commits.filter((commit) => !held.includes(commit));
  await sendHeld(host.store, repository, id, driver, held);
  if (clean.length === 0) return onShared?.();
  // Waiting for origin is not working time.
  setWorking?.(false);
  try {
    await withOrigin(host, 'push', async () => {
      await journal.requireOwner();
      await sendCommits(repository, id, clean);
    });
  } catch (error) {
    await sendHeld(host.store, repository, id, driver, clean);
    for (const commit of clean) markHeld(repository, commit);
    onShared?.();
    throw error;
  }
  setWorking?.(true);
  onShared?.();
}
