// The fields that pawl reads of Gitea's JSON. Times are in the server's own time zone.

export interface UserJson {
  id: number;
  login: string;
}

export interface LabelJson {
  id: number;
  name: string;
}

export interface PostJson {
  id: number;
  html_url: string;
  body?: string;
  user?: UserJson | null;
}

export interface CommentJson extends PostJson {
  created_at: string;
  updated_at: string;
  /** One of the two is empty. */
  issue_url: string;
  pull_request_url: string;
}

export interface IssueJson extends PostJson {
  number: number;
  title: string;
  state: 'open' | 'closed';
  labels: LabelJson[] | null;
  assignees: UserJson[] | null;
  comments: number;
  created_at: string;
  updated_at: string;
  pull_request?: object | null;
}

interface BranchJson {
  /** The branch's name. Once the branch is deleted, `ref` no longer has it. */
  label: string;
  ref: string;
  sha: string;
  repo_id: number;
}

export interface PullJson extends IssueJson {
  draft?: boolean;
  /** Also false for a draft, and while Gitea is still finding out. */
  mergeable: boolean;
  merged: boolean;
  merged_at: string | null;
  merge_commit_sha: string | null;
  head: BranchJson;
  base: BranchJson;
}

export interface ReviewJson extends PostJson {
  state: 'APPROVED' | 'REQUEST_CHANGES' | 'COMMENT' | 'PENDING' | 'REQUEST_REVIEW';
  dismissed: boolean;
  comments_count: number;
  /** When the review was begun. It is `updated_at` that changes when it is submitted, and again when it is dismissed. */
  submitted_at: string;
  updated_at: string;
}

export interface ReviewCommentJson extends Omit<CommentJson, 'issue_url'> {
  path: string;
  /** The line in the new file, or 0 for a comment on a line that was removed. That is then `original_position`. */
  position: number;
  original_position: number;
  pull_request_review_id: number;
  /** Only the first comment of a thread has it. */
  resolver: UserJson | null;
}

export interface StatusJson {
  /** Counts the statuses of one commit. */
  id: number;
  context: string;
  status: string;
  description: string;
  target_url: string;
  created_at: string;
}

export interface CommitJson {
  sha: string;
  html_url: string;
  parents: { sha: string }[] | null;
}

export interface RepositoryJson {
  default_branch: string;
  created_at: string;
  permissions?: { admin: boolean; push: boolean };
}
