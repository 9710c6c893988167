// GitHub's events for a machine that it cannot reach. Each is read off the first page of a list, which costs nothing
// against the rate limit while it is unchanged.
import type { Payload } from '../../core/forge/webhook-events.ts';
import type { GitHub } from './client.ts';
import { digestOf, NEWEST_FIRST } from './issues.ts';
import type { Issue, Post, Pull, WorkflowRun } from './types.ts';

export interface Sign {
  /** Differs once something has happened to what it stands for. */
  stamp: string;
  /** The same for any change at all, pawl's own among them. */
  touched?: string;
  /** As near to the webhook's as a list tells. */
  payload: Payload & Record<string, unknown>;
}

type Probe = (github: GitHub) => Promise<Sign[]>;

const actionOf = ({ state, created_at, updated_at }: Issue): string =>
  state === 'closed' ? 'closed' : created_at === updated_at ? 'opened' : 'edited';

const issues: Probe = async (github) =>
  (await github.get<Issue[]>('/issues', { state: 'all', ...NEWEST_FIRST }))
    .filter((issue) => !issue.pull_request)
    .map((issue) => ({
      stamp: `${issue.number}-${digestOf(issue.title, issue.body, issue.state)}`,
      touched: digestOf(issue.updated_at, issue.labels),
      payload: { action: actionOf(issue), issue },
    }));

const pulls: Probe = async (github) =>
  (await github.get<Pull[]>('/pulls', { state: 'all', ...NEWEST_FIRST })).map((pull) => ({
    stamp: `${pull.number}-${digestOf(pull.title, pull.head.sha, pull.state)}`,
    touched: digestOf(pull.updated_at, pull.labels),
    payload: { action: actionOf(pull), pull_request: pull, ...(pull.state === 'open' && { after: pull.head.sha }) },
  }));

const comments =
  (path: string): Probe =>
  async (github): Promise<Sign[]> =>
    (await github.get<(Post & { issue_url?: string; pull_request_url?: string })[]>(path, NEWEST_FIRST)).map(
      (comment) => ({
        stamp: String(comment.id),
        payload: {
          action: 'created',
          comment,
          issue: { number: Number((comment.issue_url ?? comment.pull_request_url)?.split('/').at(-1)) },
        },
      }),
    );

const runs: Probe = async (github) =>
  (await github.get<{ workflow_runs: WorkflowRun[] }>('/actions/runs', { status: 'completed' })).workflow_runs.map(
    (run) => ({
      stamp: `${run.id}-${run.run_attempt}`,
      payload: { action: 'completed', workflow_run: run },
    }),
  );

const pushes: Probe = async (github) =>
  (await github.list<{ name: string; commit: { sha: string } }>('/branches')).map(({ name, commit }) => ({
    stamp: digestOf(name, commit.sha),
    payload: { ref: `refs/heads/${name}`, after: commit.sha },
  }));

const deployments: Probe = async (github) => {
  const signs: Sign[] = [];
  for (const deployment of await github.get<{ id: number }[]>('/deployments', { per_page: 3 })) {
    const [status] = await github.get<{ id: number }[]>(`/deployments/${deployment.id}/statuses`, { per_page: 1 });
    signs.push({
      stamp: `${deployment.id}-${status?.id ?? 0}`,
      payload: { action: 'created', deployment, deployment_status: status },
    });
  }
  return signs;
};

const releases: Probe = async (github) =>
  (await github.get<{ id: number; draft: boolean }[]>('/releases'))
    .filter(({ draft }) => !draft)
    .map((release) => ({ stamp: String(release.id), payload: { action: 'published', release } }));

export const PROBES: Record<string, Probe> = {
  issues,
  pull_request: pulls,
  pull_request_review: pulls,
  push: pushes,
  release: releases,
  issue_comment: comments('/issues/comments'),
  pull_request_review_comment: comments('/pulls/comments'),
  workflow_run: runs,
  check_suite: runs,
  check_run: runs,
  deployment: deployments,
  deployment_status: deployments,
};
