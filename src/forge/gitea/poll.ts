// Finds Gitea's events by polling, for a machine that webhooks cannot reach.

import type { PolledEvent } from '../forge.ts';
import { commentEvent, issueEvent, pullEvent, pushEvent, releaseEvent } from '../polled-events.ts';
import { readStatuses } from './ci.ts';
import type { GiteaClient } from './client.ts';
import { readParentNumber, timeAgo, toCiResult } from './convert.ts';
import type { CommentJson, IssueJson, PullJson, RepositoryJson } from './types.ts';

const ENTRIES_READ = 30;
/** Gitea cannot sort issues or comments by their last change, so a poll reads those that changed within this time. */
const RECENT_MS = 7 * 86_400_000;

const POLLERS: Record<string, (client: GiteaClient) => Promise<PolledEvent[]>> = {
  issues: pollIssues,
  pull_request: pollPulls,
  pull_request_review: pollPulls,
  issue_comment: pollComments,
  push: pollBranches,
  release: pollReleases,
  workflow_run: pollStatuses,
};

export async function pollEvents(client: GiteaClient, name: string): Promise<PolledEvent[]> {
  return POLLERS[name]?.(client) ?? [];
}

async function pollIssues(client: GiteaClient): Promise<PolledEvent[]> {
  const query = { state: 'all', type: 'issues', since: timeAgo(RECENT_MS) };
  return (await client.sample<IssueJson>('issues', '/issues', query)).map(issueEvent);
}

async function pollPulls(client: GiteaClient): Promise<PolledEvent[]> {
  return (await client.listFirst<PullJson>(ENTRIES_READ, '/pulls', { state: 'all', sort: 'recentupdate' })).map(
    pullEvent,
  );
}

async function pollComments(client: GiteaClient): Promise<PolledEvent[]> {
  const comments = await client.listAll<CommentJson>('/issues/comments', { since: timeAgo(RECENT_MS) });
  return comments.reverse().map((comment) => commentEvent(comment, readParentNumber(comment)));
}

async function pollBranches(client: GiteaClient): Promise<PolledEvent[]> {
  const branches = await client.sample<{ name: string; commit: { id: string } }>('branches', '/branches', {});
  return branches.map(({ name, commit }) => pushEvent(name, commit.id));
}

async function pollReleases(client: GiteaClient): Promise<PolledEvent[]> {
  return (await client.listFirst<{ id: number }>(ENTRIES_READ, '/releases', { draft: false })).map(releaseEvent);
}

/** The finished statuses on the tips of the default branch and of the latest open pull requests. */
async function pollStatuses(client: GiteaClient): Promise<PolledEvent[]> {
  const { default_branch: main } = await client.get<RepositoryJson>('');
  const { commit } = await client.get<{ commit: { id: string } }>(`/branches/${encodeURIComponent(main)}`);
  const pulls = await client.listFirst<PullJson>(ENTRIES_READ, '/pulls', { state: 'open', sort: 'recentupdate' });
  const events: PolledEvent[] = [];
  for (const sha of [commit.id, ...pulls.map(({ head }) => head.sha)]) {
    for (const status of await readStatuses(client, sha))
      if (toCiResult(status) !== 'pending')
        events.push({ stamp: `${sha}-${status.id}`, payload: { ...status, sha, state: status.status } });
  }
  return events;
}
