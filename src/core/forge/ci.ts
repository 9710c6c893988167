import type { JobFailure } from './job-log.ts';

export interface Status {
  name: string;
  /** A check run's conclusion, or a commit status's state. Null while it is going on. */
  result: string | null;
}

export type CiState = 'green' | 'red' | 'pending';

/** A check that is red in CI, with what its log or its summary says. */
export interface CiFailure extends Pick<JobFailure, 'excerpt' | 'tests' | 'specific' | 'infrastructure'> {
  name: string;
}

/** What CI without a log to read says of a failure. */
export function summarised(name: string, says = ''): CiFailure {
  return { name, excerpt: says, tests: [], specific: false, infrastructure: false };
}

export function hasFailed(result: string | null): boolean {
  return ['failure', 'error', 'timed_out', 'startup_failure'].includes(result ?? '');
}

/** No checks yet is pending. So is one that was cancelled or waits for approval: it has said nothing of the commit. */
export function ciStateOf(statuses: readonly Status[]): CiState {
  if (statuses.some(({ result }) => hasFailed(result))) return 'red';
  const settled = statuses.every(({ result }) => ['success', 'neutral', 'skipped'].includes(result ?? ''));
  return settled && statuses.some(({ result }) => result === 'success') ? 'green' : 'pending';
}
