// What CI says of a commit, and why a job failed.
import { type CiState, ciStateOf, hasFailed } from '../core/forge/ci.ts';
import { type JobFailure, readJobLog } from '../core/forge/job-log.ts';
import { orElse } from './errors.ts';
import type { GitHub } from './github.ts';
import type { CheckRun, WorkflowRun } from './types.ts';

export interface Ci {
  state: CiState;
  /** `job` is given for those of GitHub Actions, whose logs can be read. */
  failing: { name: string; says?: string; job?: number }[];
}

interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
}

export async function ciOf(github: GitHub, commit: string): Promise<Ci> {
  const runs = await github.list<CheckRun>(`/commits/${commit}/check-runs`, {}, { key: 'check_runs' });
  const statuses = await github.list<CommitStatus>(`/commits/${commit}/status`, {}, { key: 'statuses' });
  const all = [
    ...runs.map(({ id, name, conclusion, app, output }) => ({
      ...{ name, result: conclusion, job: app?.slug === 'github-actions' ? id : undefined },
      says: [output?.title, output?.summary].filter(Boolean).join('\n'),
    })),
    ...statuses.map(({ context, state, description }) => ({ name: context, result: state, says: description ?? '' })),
  ];
  return { state: ciStateOf(all), failing: all.filter(({ result }) => hasFailed(result)) };
}

/** A job's log never changes, so it is read once. One that has expired says nothing. */
export async function failureOf(github: GitHub, job: number, where: string): Promise<JobFailure> {
  const known = await github.memo.get<JobFailure>(`job ${job}`);
  if (known) return known;
  const log = await github.log(job).catch(orElse([404, 410], ''));
  const failure = readJobLog(log, where);
  if (log) await github.memo.set(`job ${job}`, failure);
  return failure;
}

export function notYetRerun(runs: readonly WorkflowRun[]): number[] {
  return runs
    .filter(({ conclusion, run_attempt: attempt = 1 }) => hasFailed(conclusion) && attempt === 1)
    .map(({ id }) => id);
}
