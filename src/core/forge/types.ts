// Issues, pull requests and comments, in the same shape for every forge. Times are in ISO 8601, in UTC.

/** Text that somebody wrote on a forge. */
export interface Authored {
  body?: string;
  /** Absent if the account has been deleted. */
  author?: { login: string; isBot: boolean };
  /** The author's relation to the repository, if the forge gives one. A `member` belongs to the owning organisation. */
  association?: 'owner' | 'collaborator' | 'member';
}

export interface Post extends Authored {
  id: number;
  url: string;
}

export interface IssueComment extends Post {
  createdAt: string;
  updatedAt: string;
}

/** A comment on a file, or on a line of a file, in a pull request. */
export interface ReviewComment extends IssueComment {
  path: string;
  line?: number;
  /** The lines that the comment is about have changed since it was written. */
  isOutdated: boolean;
  /** Somebody has marked the comment's thread as resolved. */
  isResolved: boolean;
  /** The id of the review that the comment belongs to. */
  review?: number;
}

/** An entry in the list of a whole repository's comments. */
export interface RecentComment extends IssueComment {
  /** The two kinds are numbered separately, so an id is only unique within its kind. */
  kind: 'comment' | 'review-comment';
  /** The number of the issue or pull request that the comment is on. */
  number: number;
  isOnPull: boolean;
  path?: string;
}

export interface PullReview extends Post {
  /** A `pending` review has not been submitted yet. */
  state: 'approved' | 'changes_requested' | 'commented' | 'dismissed' | 'pending';
  submittedAt?: string;
}

interface IssueOrPull extends Post {
  number: number;
  title: string;
  labels: string[];
  /** If the forge says that this is 0, the comments are not requested. */
  commentCount?: number;
}

export interface Issue extends IssueOrPull {
  state: 'open' | 'closed';
  assignees: string[];
  /** Pull requests share the issues' numbers, and can be read as issues. */
  isPull: boolean;
}

export interface PullRequest extends IssueOrPull {
  state: 'open' | 'merged' | 'closed';
  isDraft?: boolean;
  isFromFork: boolean;
  head: { branch: string; commit: string };
  /** The branch that the pull request is to be merged into. */
  base: string;
  /**
   * `needs-rebase`: it conflicts with its base, or is behind a base that it must be up to date with.
   * `may-conflict`: the forge says the same for a conflict and while it is finding out.
   */
  mergeState: 'ready' | 'needs-rebase' | 'may-conflict' | 'blocked' | 'unknown';
  /** The forge's own word for `mergeState`, to show to people and agents. */
  mergeStateText: string;
  mergedAt?: string;
  mergeCommit: string | null;
  /** If the forge says that this is 0, the review comments are not requested. */
  reviewCommentCount?: number;
}
