// Converts GitHub's JSON to the types that are the same for every forge.

import type { CiResult } from '../../core/forge/ci/status.ts';
import type { Workflow, WorkflowJob, WorkflowRun } from '../../core/forge/ci/workflows.ts';
import type {
  Authored,
  Issue,
  IssueComment,
  Post,
  PullRequest,
  PullReview,
  ReviewComment,
} from '../../core/forge/types.ts';
import { isOwnWorkflow } from './own-workflow.ts';
import type {
  CommentJson,
  IssueJson,
  JobJson,
  PullJson,
  ReviewCommentJson,
  ReviewJson,
  WorkflowJson,
  WorkflowRunJson,
} from './types.ts';

type PostJson = IssueJson | PullJson | CommentJson | ReviewJson | ReviewCommentJson;

const ASSOCIATIONS: Record<string, Authored['association']> = {
  OWNER: 'owner',
  COLLABORATOR: 'collaborator',
  MEMBER: 'member',
};

const MERGE_STATES: Record<string, PullRequest['mergeState']> = {
  clean: 'ready',
  has_hooks: 'ready',
  dirty: 'needs-rebase',
  behind: 'needs-rebase',
  unknown: 'unknown',
};

const CI_RESULTS: Record<string, CiResult> = {
  success: 'success',
  failure: 'failure',
  error: 'failure',
  timed_out: 'failure',
  startup_failure: 'failure',
  neutral: 'skipped',
  skipped: 'skipped',
};

export function toAuthored({ body, user, author_association: association }: Partial<PostJson>): Authored {
  return {
    body: body ?? undefined,
    author: user ? { login: user.login, isBot: user.type === 'Bot' } : undefined,
    association: association && ASSOCIATIONS[association],
  };
}

function toPost(json: PostJson): Post {
  return { ...toAuthored(json), id: Number(json.id), url: json.html_url };
}

export function toComment(json: CommentJson | ReviewCommentJson): IssueComment {
  return { ...toPost(json), createdAt: json.created_at, updatedAt: json.updated_at };
}

/** `resolved` has the ids of comments in resolved threads. A reply names the first comment of its thread. */
export function toReviewComment(json: ReviewCommentJson, resolved: ReadonlySet<number>): ReviewComment {
  return {
    ...toComment(json),
    path: json.path,
    line: json.line ?? undefined,
    // GitHub clears `line` once the lines have changed. A comment on a whole file never has a line.
    isOutdated: !json.line && Boolean(json.original_line) && json.subject_type !== 'file',
    isResolved: resolved.has(Number(json.id)) || resolved.has(Number(json.in_reply_to_id)),
    review: json.pull_request_review_id ? Number(json.pull_request_review_id) : undefined,
  };
}

/** The number of the issue or pull request that a comment is on. */
export function readParentNumber(json: CommentJson | ReviewCommentJson): number {
  const url = 'issue_url' in json ? json.issue_url : json.pull_request_url;
  return Number(url.split('/').at(-1));
}

export function toReview(json: ReviewJson): PullReview {
  return { ...toPost(json), state: json.state.toLowerCase() as PullReview['state'], submittedAt: json.submitted_at };
}

function toLabelNames({ labels = [] }: IssueJson | PullJson): string[] {
  return labels.map((label) => (typeof label === 'string' ? label : (label.name ?? '')));
}

export function toIssue(json: IssueJson): Issue {
  return {
    ...toPost(json),
    number: json.number,
    title: json.title,
    labels: toLabelNames(json),
    commentCount: json.comments,
    state: json.state === 'open' ? 'open' : 'closed',
    assignees: json.assignees?.map(({ login }) => login) ?? [],
    isPull: Boolean(json.pull_request),
  };
}

export function toPull(json: PullJson): PullRequest {
  const { head, base, mergeable_state: mergeStateText = 'unknown' } = json;
  const stateIfEnded = json.merged_at ? 'merged' : 'closed';
  return {
    ...toPost(json),
    number: json.number,
    title: json.title,
    labels: toLabelNames(json),
    commentCount: json.comments,
    state: json.state === 'open' ? 'open' : stateIfEnded,
    isDraft: json.draft,
    // `head.repo` is null once the fork has been deleted.
    isFromFork: head.repo?.full_name !== base.repo.full_name,
    head: { branch: head.ref, commit: head.sha },
    base: base.ref,
    mergeState: MERGE_STATES[mergeStateText] ?? 'blocked',
    mergeStateText,
    mergedAt: json.merged_at ?? undefined,
    mergeCommit: json.merge_commit_sha ?? null,
    reviewCommentCount: json.review_comments,
  };
}

/** Takes the conclusion of a check run, a workflow run, a job or a step, or the state of a commit status. */
export function toCiResult(conclusion: string | null): CiResult {
  return CI_RESULTS[conclusion ?? ''] ?? 'pending';
}

export function toWorkflow({ id, name, path, state }: WorkflowJson): Workflow {
  // GitHub's own workflows, such as Dependabot's, are listed under dynamic/ and have no file.
  const isActive = state === 'active' && !path.startsWith('dynamic/') && !isOwnWorkflow({ path });
  return { id: Number(id), name, path, isActive };
}

export function toWorkflowRun(json: WorkflowRunJson): WorkflowRun {
  const result = toCiResult(json.conclusion);
  return {
    id: Number(json.id),
    workflow: Number(json.workflow_id),
    name: json.name ?? undefined,
    result,
    canRerun: result === 'failure' && json.conclusion !== 'startup_failure' && (json.run_attempt ?? 1) === 1,
    branch: json.head_branch,
    commit: json.head_sha,
    repository: json.head_repository?.full_name,
    pull: json.pull_requests?.[0]?.number,
    url: json.html_url,
    createdAt: json.created_at,
  };
}

export function toJob(json: JobJson): WorkflowJob {
  return {
    id: Number(json.id),
    // GitHub appends the values of a matrix in brackets.
    name: json.name.replace(/ \(.*\)$/, ''),
    result: toCiResult(json.conclusion),
    failedStep: json.steps?.find(({ conclusion }) => toCiResult(conclusion) === 'failure')?.name,
  };
}

export function isOnPull({ html_url }: CommentJson | ReviewCommentJson): boolean {
  return /\/pull\/\d+#/.test(html_url);
}
