// Whether a review thread is resolved. Only GraphQL says so.
import { isRefusal, ListTooLong } from '../errors.ts';
import type { GitHubClient } from './client.ts';

const MAX_PAGES = 100;

const THREADS = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 100) { nodes { fullDatabaseId } } }
      }
    }
  }
}`;

interface Threads {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: { isResolved: boolean; comments: { nodes: { fullDatabaseId: string }[] } }[];
}

/** The ids of the first hundred comments of each resolved thread. If GitHub refuses, `omissions` says so. */
export async function listResolvedComments(client: GitHubClient, number: number): Promise<Set<number>> {
  try {
    const resolved = (await listThreads(client, number)).filter(({ isResolved }) => isResolved);
    return new Set(resolved.flatMap(({ comments }) => comments.nodes.map((each) => Number(each.fullDatabaseId))));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const text = `pawl cannot tell which review threads of #${number} are resolved, so all count as open.`;
    client.omissions.set(`threads of #${number}`, `${text} ${error.message}`);
    return new Set();
  }
}

async function listThreads(client: GitHubClient, number: number): Promise<Threads['nodes']> {
  const threads: Threads['nodes'] = [];
  let after: string | null = null;
  for (let page = 0; page < MAX_PAGES; page++) {
    const { reviewThreads }: { reviewThreads: Threads } = await client.queryPull(THREADS, { number, after });
    threads.push(...reviewThreads.nodes);
    if (!reviewThreads.pageInfo.hasNextPage) return threads;
    after = reviewThreads.pageInfo.endCursor;
  }
  throw new ListTooLong(`It has more than ${threads.length} threads.`);
}
