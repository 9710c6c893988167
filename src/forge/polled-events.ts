// Makes events out of the entries of lists, for the forges whose JSON follows GitHub's.

import { shortHash } from '../core/forge/markers.ts';
import type { PolledEvent } from './forge.ts';

interface Entry {
  number: number;
  title: string;
  body?: string | null;
  state: string;
  labels?: unknown;
  created_at: string;
  updated_at: string;
}

function guessAction({ state, created_at, updated_at }: Entry): string {
  if (state === 'closed') return 'closed';
  return created_at === updated_at ? 'opened' : 'edited';
}

export function issueEvent(issue: Entry): PolledEvent {
  return {
    stamp: `${issue.number}-${shortHash(issue.title, issue.body, issue.state)}`,
    changeStamp: shortHash(issue.updated_at, issue.labels),
    payload: { action: guessAction(issue), issue },
  };
}

export function pullEvent(pull: Entry & { head: { sha: string } }): PolledEvent {
  return {
    stamp: `${pull.number}-${shortHash(pull.title, pull.head.sha, pull.state)}`,
    changeStamp: shortHash(pull.updated_at, pull.labels),
    payload: { action: guessAction(pull), pull_request: pull, ...(pull.state === 'open' && { after: pull.head.sha }) },
  };
}

/** `number` is that of the issue or pull request. */
export function commentEvent(comment: { id: number | bigint }, number: number): PolledEvent {
  return { stamp: String(comment.id), payload: { action: 'created', comment, issue: { number } } };
}

export function pushEvent(branch: string, commit: string): PolledEvent {
  return { stamp: shortHash(branch, commit), payload: { ref: `refs/heads/${branch}`, after: commit } };
}

export function releaseEvent(release: { id: number | bigint }): PolledEvent {
  return { stamp: String(release.id), payload: { action: 'published', release } };
}
