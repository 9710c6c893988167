// The half of a forge that an issue tracker also has. To put a tracker such as Linear or Jira beside a forge, implement
// this in a folder, with a `ForgeProvider` that passes the other operations, and each target that is a pull request, on to
// the forge. `registry.ts` gives it that forge's provider. Ids are numbers, so a tracker with keys such as ENG-123 maps them.

import type { Target } from '../core/forge/subject.ts';
import type { Issue, IssueComment, RecentComment } from '../core/forge/types.ts';

/** The rules for lists and errors are those of `Forge`. */
export interface Tracker {
  getIssue(number: number): Promise<Issue>;
  /** Without pull requests. */
  listOpenIssues(): Promise<Issue[]>;
  /** The open issues that have all of the labels, without pull requests. */
  sampleOpenIssues(labels: readonly string[], sinceMs?: number): Promise<Issue[]>;
  /** The issues and pull requests that changed last, whether open or closed. */
  getLatestIssues(count: number): Promise<Issue[]>;
  createIssue(input: IssueText & { labels: readonly string[] }): Promise<Issue>;
  updateIssue(number: number, text: IssueText): Promise<Issue>;
  /** Closes an issue as not planned, or a pull request without merging it. */
  close(target: Target): Promise<void>;
  wasReopened(target: Target): Promise<boolean>;

  /** The names of the repository's labels. */
  listLabels(): Promise<string[]>;
  addLabels(target: Target, labels: readonly string[]): Promise<void>;
  /** Returns the logins of everybody who is assigned afterwards. */
  addAssignees(target: Target, logins: readonly string[]): Promise<string[]>;

  /** Oldest first. */
  listComments(target: Target): Promise<IssueComment[]>;
  /** The comments and review comments of the whole repository. */
  sampleComments(sinceMs: number): Promise<RecentComment[]>;
  createComment(target: Target, body: string): Promise<IssueComment>;
  updateComment(target: Target, id: number, body: string): Promise<IssueComment>;
}

export interface IssueText {
  title?: string;
  body: string;
}
