// A forge works out in the background whether a pull request can be merged, and may start only when it is asked.
import { setTimeout as sleep } from 'node:timers/promises';
import type { PullRequest } from '../core/forge/types.ts';
import type { Forge } from './forge.ts';

const WAITS_MS = [500, 1000, 2000, 4000];

/** Reads the pull request again while its merge state is unknown. After a few seconds, it is returned as it is. */
export async function awaitMergeState(forge: Forge, first: PullRequest): Promise<PullRequest> {
  let pull = first;
  for (const ms of WAITS_MS) {
    if (pull.state !== 'open' || pull.mergeState !== 'unknown') break;
    await sleep(ms);
    pull = await forge.getPull(pull.number);
  }
  return pull;
}
