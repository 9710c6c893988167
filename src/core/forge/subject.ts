import type { Issue, PullRequest } from './types.ts';

/** What an item is on the forge. pawl read these facts itself, so they can be trusted, unlike the item's text. */
export interface Subject {
  type: 'issue' | 'pull' | 'failure' | 'other';
  /** The number of the issue or the pull request. */
  number?: number;
  /** For `other`: `number` is that of a pull request. */
  isPull?: boolean;
  /** A pull request's commit, and the branch that it is to be merged into. */
  head?: string;
  base?: string;
  fork?: boolean;
  /** CI has failed (`red`), or has no result yet (`pending`). */
  red?: boolean;
  pending?: boolean;
  /** The labels that the item's source asks for. The work is dropped if the item loses any of them. */
  labels?: string[];
  /** An issue's revision, if a source would list the issue again after a change. A change then drops this work. */
  revision?: string;
  /** Collaborators have asked for something that the loop has not handled yet. */
  asks?: boolean;
  /** The pull request's base has moved, and it cannot be merged without a rebase. */
  rebase?: boolean;
  /** The forge is not sure of `rebase`, so git must confirm a conflict. */
  mayConflict?: boolean;
  /** The workflow runs that failed, and have not been re-run yet. */
  reruns?: number[];
  /** For a failure on one branch: that branch, and the workflows that are red on it. */
  workflows?: { branch: string; ids: number[] };
}

/** An issue or a pull request. Some forges, such as GitLab, number the two separately. */
export interface Target {
  type: 'issue' | 'pull';
  number: number;
}

export function targetOf({ type, isPull, number }: Subject): Target | undefined {
  return number === undefined ? undefined : { type: type === 'pull' || isPull ? 'pull' : 'issue', number };
}

/** The first of the `wanted` labels that is missing. Case is ignored. */
export function findMissingLabel({ labels }: Issue | PullRequest, wanted: readonly string[] = []): string | undefined {
  return wanted.find((name) => !labels.some((label) => label.toLowerCase() === name.toLowerCase()));
}

/** Why work on an issue is no longer wanted. `revision` is the issue's current one, if the subject has a revision. */
export function whyIssueIsStale(subject: Subject, issue: Issue | undefined, revision?: string): string | undefined {
  const name = `Issue #${subject.number}`;
  if (issue?.state !== 'open') return `${name} has been closed.`;
  if (subject.revision !== revision) return `${name} has new text or a collaborator’s new comment.`;
  const lost = findMissingLabel(issue, subject.labels);
  return lost && `${name} has lost the label ${lost}.`;
}

/** Why work on a pull request is no longer wanted. `ownCommit` is a commit that the run has pushed. */
export function whyPullIsStale(subject: Subject, pull: PullRequest, ownCommit?: string): string | undefined {
  const name = `Pull request #${subject.number}`;
  if (pull.state !== 'open') return `${name} has been ${pull.state}.`;
  if (![subject.head, ownCommit].includes(pull.head.commit)) return `${name} has a newer commit.`;
  const lost = findMissingLabel(pull, subject.labels);
  return lost && `${name} has lost the label ${lost}.`;
}

/** Why a pull request may not be merged, apart from its CI. Only `seenCommit`, which the run saw, may be merged. */
export function whyNotMergeable(pull: PullRequest, seenCommit: string, forgeName: string): string | undefined {
  if (pull.head.commit !== seenCommit) return 'it has a newer commit';
  if (pull.isDraft) return `${forgeName} calls it a draft`;
  if (pull.mergeState === 'unknown') return `${forgeName} has not yet worked out whether it can be merged`;
  if (pull.mergeState !== 'ready') return `${forgeName} calls it ${pull.mergeStateText}`;
  return undefined;
}
