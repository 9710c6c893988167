// The parts of GitHub's answers that pawl reads.

export interface Post {
  id: number;
  body?: string | null;
  html_url: string;
  user: { login: string; type?: string } | null;
  author_association?: string;
  created_at: string;
  updated_at: string;
}

export interface Issue extends Post {
  number: number;
  title: string;
  state: string;
  state_reason?: string | null;
  labels: (string | { name?: string })[];
  assignees?: { login: string }[] | null;
  comments?: number;
  pull_request?: unknown;
}

export interface Pull extends Issue {
  draft?: boolean;
  merged_at: string | null;
  merge_commit_sha: string | null;
  mergeable?: boolean | null;
  mergeable_state?: string;
  review_comments?: number;
  head: { ref: string; sha: string; repo: { full_name: string } | null };
  base: { ref: string; repo: { full_name: string } };
}

export interface Review extends Omit<Post, 'created_at' | 'updated_at'> {
  state: string;
  submitted_at?: string;
}

export interface ReviewComment extends Post {
  path: string;
  /** Null once the lines that it is about have changed. */
  line?: number | null;
  original_line?: number | null;
  subject_type?: string;
  pull_request_review_id?: number | null;
  pull_request_url: string;
}

export interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  details_url?: string | null;
  html_url: string | null;
  app?: { slug?: string } | null;
  output?: { title: string | null; summary: string | null };
}

export interface Workflow {
  id: number;
  name: string;
  path: string;
  state: string;
}

export interface WorkflowRun {
  id: number;
  name?: string | null;
  workflow_id: number;
  event: string;
  head_branch: string | null;
  head_sha: string;
  head_repository?: { full_name: string } | null;
  conclusion: string | null;
  run_attempt?: number;
  html_url: string;
  created_at: string;
  pull_requests?: { number: number }[] | null;
}

export interface Job {
  id: number;
  name: string;
  conclusion: string | null;
  steps?: { name: string; conclusion: string | null }[];
}
