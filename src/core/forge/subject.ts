/** What an item is on GitHub. Unlike its text, these facts are pawl's own reading. */
export interface Subject {
  type: 'issue' | 'pull' | 'failure' | 'other';
  /** Of the issue or the pull request. */
  number?: number;
  /** A pull request's commit, and the branch that it is to be merged into. */
  head?: string;
  base?: string;
  fork?: boolean;
  /** Its CI has failed, or has yet to say. */
  red?: boolean;
  pending?: boolean;
  /** The labels that its source asks for. Work is dropped once it loses one. */
  labels?: string[];
  /** An issue's revision, where a source would list the next one. Work on this one is then dropped. */
  revision?: string;
  /** Collaborators have asked for something since pawl last looked. */
  asks?: boolean;
  /** Its base has moved, and it cannot be merged as it is. */
  rebase?: boolean;
  /** The workflow runs that failed, and have not been re-run yet. */
  reruns?: number[];
  /** For a failure on one branch: that branch, and the workflows that are red on it. */
  workflows?: { branch: string; ids: number[] };
}
