// Finds GitHub's events by polling, for a machine that webhooks cannot reach. Most come from the first page of a list,
// which does not count against the rate limit while it is unchanged.

import type { PolledEvent } from '../forge.ts';
import { commentEvent, issueEvent, pullEvent, pushEvent, releaseEvent } from '../polled-events.ts';
import { type GitHubClient, NEWEST_FIRST } from './client.ts';
import { readParentNumber } from './convert.ts';
import { isOwnWorkflow } from './own-workflow.ts';
import type {
  Branch,
  CommentJson,
  Deployment,
  DeploymentStatus,
  IssueJson,
  PullJson,
  Release,
  ReviewCommentJson,
  WorkflowRunJson,
} from './types.ts';

const POLLERS: Record<string, (client: GitHubClient) => Promise<PolledEvent[]>> = {
  issues: pollIssues,
  pull_request: pollPulls,
  pull_request_review: pollPulls,
  push: pollBranches,
  release: pollReleases,
  issue_comment: (client) => pollComments(client, '/issues/comments'),
  pull_request_review_comment: (client) => pollComments(client, '/pulls/comments'),
  workflow_run: pollWorkflowRuns,
  check_suite: pollWorkflowRuns,
  check_run: pollWorkflowRuns,
  deployment: pollDeployments,
  deployment_status: pollDeployments,
};

export async function pollEvents(client: GitHubClient, name: string): Promise<PolledEvent[]> {
  return POLLERS[name]?.(client) ?? [];
}

async function pollIssues(client: GitHubClient): Promise<PolledEvent[]> {
  const issues = await client.get<IssueJson[]>('/issues', { state: 'all', ...NEWEST_FIRST });
  return issues.filter((issue) => !issue.pull_request).map(issueEvent);
}

async function pollPulls(client: GitHubClient): Promise<PolledEvent[]> {
  const pulls = await client.get<PullJson[]>('/pulls', { state: 'all', ...NEWEST_FIRST });
  return pulls.map(pullEvent);
}

async function pollComments(client: GitHubClient, path: string): Promise<PolledEvent[]> {
  const comments = await client.get<(CommentJson | ReviewCommentJson)[]>(path, NEWEST_FIRST);
  return comments.map((comment) => commentEvent(comment, readParentNumber(comment)));
}

/** pawl's own jobs can fill most of a page, so a longer one is read. */
async function pollWorkflowRuns(client: GitHubClient): Promise<PolledEvent[]> {
  const answer = await client.get<{ workflow_runs: WorkflowRunJson[] }>('/actions/runs', {
    status: 'completed',
    per_page: 100,
  });
  const runs = answer.workflow_runs.filter((run) => !isOwnWorkflow(run)).slice(0, 30);
  return runs.map((run) => ({
    stamp: `${run.id}-${run.run_attempt}`,
    payload: { action: 'completed', workflow_run: run },
  }));
}

async function pollBranches(client: GitHubClient): Promise<PolledEvent[]> {
  const branches = await client.listFirst<Branch>('/branches', 'branches');
  return branches.map(({ name, commit }) => pushEvent(name, commit.sha));
}

async function pollDeployments(client: GitHubClient): Promise<PolledEvent[]> {
  const events: PolledEvent[] = [];
  for (const deployment of await client.get<Deployment[]>('/deployments', { per_page: 3 })) {
    const [status] = await client.get<DeploymentStatus[]>(`/deployments/${deployment.id}/statuses`, { per_page: 1 });
    events.push({
      stamp: `${deployment.id}-${status?.id ?? 0}`,
      payload: { action: 'created', deployment, deployment_status: status },
    });
  }
  return events;
}

async function pollReleases(client: GitHubClient): Promise<PolledEvent[]> {
  const releases = await client.get<Release[]>('/releases');
  return releases.filter(({ draft }) => !draft).map(releaseEvent);
}
