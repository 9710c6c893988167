import type { JobFailure } from './job-log.ts';

/** A check that was cancelled, or waits for approval, is `pending`: it has said nothing about the commit. */
export type CiResult = 'success' | 'failure' | 'skipped' | 'pending';

/** One check that CI reports on a commit. */
export interface CiStatus {
  name: string;
  result: CiResult;
  /** The short text that the check gives with its result. */
  summary?: string;
  /** The id of the check's job, if the forge has a log of it. */
  job?: number;
  /** This is a workflow run that has no job yet, or that could not start. */
  hasNotStarted?: boolean;
}

export type CiState = 'green' | 'red' | 'pending';

/** A check that is red in CI, with what its log or its summary says. */
export interface CiFailure extends Pick<JobFailure, 'excerpt' | 'tests' | 'specific' | 'infrastructure'> {
  name: string;
}

/** The failure of a check that has no log to read. */
export function failureFromSummary(name: string, summary = ''): CiFailure {
  return { name, excerpt: summary, tests: [], specific: false, infrastructure: false };
}

/** A commit on which no check has passed yet is pending, even if it has no checks at all. */
export function ciStateOf(statuses: readonly CiStatus[]): CiState {
  const results = statuses.map(({ result }) => result);
  if (results.includes('failure')) return 'red';
  return results.includes('success') && !results.includes('pending') ? 'green' : 'pending';
}
