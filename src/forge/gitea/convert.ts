// Converts Gitea's JSON to the types that are the same for every forge.

import type { CiResult } from '../../core/forge/ci/status.ts';
import type {
  Authored,
  Issue,
  IssueComment,
  Post,
  PullRequest,
  PullReview,
  ReviewComment,
} from '../../core/forge/types.ts';
import type { CommentJson, IssueJson, PostJson, PullJson, ReviewCommentJson, ReviewJson, StatusJson } from './types.ts';

/** Gitea's own users: one stands for a deleted account, and the other posts for Gitea Actions. */
const GHOST = -1;
const ACTIONS_BOT = -2;

const REVIEW_STATES: Record<ReviewJson['state'], PullReview['state']> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes_requested',
  COMMENT: 'commented',
  PENDING: 'pending',
  REQUEST_REVIEW: 'pending',
};

/** Gitea itself counts a warning as a failure. */
const CI_RESULTS: Record<string, CiResult> = {
  success: 'success',
  failure: 'failure',
  error: 'failure',
  warning: 'failure',
  skipped: 'skipped',
};

/** Times are compared as text, so they must be in UTC and of one length. */
export function toUtc(time: string): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}

export function toAuthored({ body, user }: Partial<PostJson>): Authored {
  const isKnown = user && user.id !== GHOST;
  return { body, author: isKnown ? { login: user.login, isBot: user.id === ACTIONS_BOT } : undefined };
}

function toPost(json: PostJson): Post {
  return { ...toAuthored(json), id: json.id, url: json.html_url };
}

export function toComment(json: CommentJson | ReviewCommentJson): IssueComment {
  return { ...toPost(json), createdAt: toUtc(json.created_at), updatedAt: toUtc(json.updated_at) };
}

/** The number of the issue or pull request that a comment is on. */
export function readParentNumber({ issue_url, pull_request_url }: CommentJson): number {
  return Number((issue_url || pull_request_url).split('/').at(-1));
}

/** A review's comments on one line are a thread. Gitea does not say whether that line has changed since. */
export function toReviewComments(all: readonly ReviewCommentJson[]): ReviewComment[] {
  const threadOf = (json: ReviewCommentJson): string =>
    JSON.stringify([json.pull_request_review_id, json.position, json.original_position, json.path]);
  const resolved = new Set(all.filter(({ resolver }) => resolver).map(threadOf));
  return all.map((json) => ({
    ...toComment(json),
    path: json.path,
    line: json.position || undefined,
    isOutdated: false,
    isResolved: resolved.has(threadOf(json)),
    review: json.pull_request_review_id,
  }));
}

/** Gitea dismisses a review when its author asks for more changes. That takes back nothing. */
export function toReviews(all: readonly ReviewJson[]): PullReview[] {
  const isFollowedUp = ({ id, user }: ReviewJson): boolean =>
    all.some(
      (later) => later.id > id && later.user?.id === user?.id && later.state === 'REQUEST_CHANGES' && !later.dismissed,
    );
  return all.map((json) => ({
    ...toPost(json),
    state: json.dismissed && !isFollowedUp(json) ? 'dismissed' : REVIEW_STATES[json.state],
    submittedAt: toUtc(json.dismissed ? json.submitted_at : json.updated_at),
  }));
}

function toIssueOrPull(json: IssueJson): Omit<Issue, 'state' | 'assignees' | 'isPull'> {
  const labels = (json.labels ?? []).map(({ name }) => name);
  return { ...toPost(json), number: json.number, title: json.title, labels, commentCount: json.comments };
}

export function toIssue(json: IssueJson): Issue {
  return {
    ...toIssueOrPull(json),
    state: json.state,
    assignees: (json.assignees ?? []).map(({ login }) => login),
    isPull: Boolean(json.pull_request),
  };
}

export function toPull(json: PullJson): PullRequest {
  const { head, base, state, merged } = json;
  // A pull request that was pushed to refs/for/ has no branch that pawl could push to, and anybody may open one.
  const hasNoBranch = state === 'open' && head.ref.startsWith('refs/pull/');
  return {
    ...toIssueOrPull(json),
    ...toMergeState(json),
    state: merged ? 'merged' : state,
    isDraft: json.draft,
    isFromFork: head.repo_id !== base.repo_id || hasNoBranch,
    head: { branch: head.label, commit: head.sha },
    base: base.ref,
    mergedAt: json.merged_at ? toUtc(json.merged_at) : undefined,
    mergeCommit: json.merge_commit_sha,
  };
}

function toMergeState({ mergeable, draft }: PullJson): Pick<PullRequest, 'mergeState' | 'mergeStateText'> {
  if (mergeable) return { mergeState: 'ready', mergeStateText: 'mergeable' };
  return draft
    ? { mergeState: 'blocked', mergeStateText: 'a draft' }
    : { mergeState: 'may-conflict', mergeStateText: 'not mergeable' };
}

/** Gitea Actions reports a cancelled job as a failure, although it has said nothing about the commit. */
export function toCiResult({ status, description }: StatusJson): CiResult {
  if (description === 'Has been cancelled') return 'pending';
  return CI_RESULTS[status] ?? 'pending';
}

/** For the parameter `since`. */
export function timeAgo(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : toUtc(new Date(Math.max(0, Date.now() - ms)).toISOString());
}
