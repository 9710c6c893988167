// Merges a pull request, or adds it to the merge queue of its base.
import { fallbackOn } from '../errors.ts';
import type { MergeResult } from '../forge.ts';
import type { GitHubClient } from './client.ts';

const QUEUE = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { id isMergeQueueEnabled isInMergeQueue }
  }
}`;

const ENQUEUE = `mutation ($id: ID!, $commit: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $commit }) { mergeQueueEntry { id } }
}`;

interface Queue {
  id: string;
  isMergeQueueEnabled: boolean;
  isInMergeQueue: boolean;
}

/** pawl asks for a queue first, because a token that may bypass the branch's rules could merge past it. */
export async function mergePull(
  client: GitHubClient,
  number: number,
  commit: string,
  method: string,
): Promise<MergeResult> {
  // An older GitHub Enterprise has no merge queues, and refuses the query.
  const queue = await client.queryPull<Queue>(QUEUE, { number }).catch(fallbackOn([403, 404, 422], undefined));
  if (!queue?.isMergeQueueEnabled) {
    await client.write('PUT', `/pulls/${number}/merge`, { sha: commit, merge_method: method });
    return 'merged';
  }
  if (!queue.isInMergeQueue) await client.mutate(ENQUEUE, { id: queue.id, commit });
  return 'queued';
}
