// What CI says of a commit, and why a job failed.
import { type CiState, ciStateOf, hasFailed, type Status } from '../../../core/forge/ci.ts';
import { type JobFailure, readJobLog } from '../../../core/forge/job-log.ts';
import { ForgeError, orElse } from '../../errors.ts';
import type { GitHub } from '../client.ts';
import type { CheckRun, WorkflowRun } from '../types.ts';

export interface Ci {
  state: CiState;
  statuses: Status[];
  /** `job` is given for those of GitHub Actions, whose logs can be read. */
  failing: { name: string; says?: string; job?: number; unstarted?: boolean }[];
  /** The workflow runs that can be re-run. */
  reruns: number[];
}

interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
}

export async function ciOf(github: GitHub, commit: string): Promise<Ci> {
  const runs = await github.list<CheckRun>(`/commits/${commit}/check-runs`, {}, { key: 'check_runs' });
  const statuses = await github.list<CommitStatus>(`/commits/${commit}/status`, {}, { key: 'statuses' });
  const workflows = await latestRunsOn(github, commit);
  const all = [
    // A workflow run has no check until its jobs are queued, and none at all if it cannot start.
    ...workflows
      .filter((run) => run.conclusion === null || neverStarted(run))
      .map(({ name, conclusion }) => ({ name: name ?? 'A workflow', result: conclusion, unstarted: true })),
    ...runs.map(({ id, name, conclusion, app, output }) => ({
      name,
      result: conclusion,
      job: app?.slug === 'github-actions' ? id : undefined,
      says: [output?.title, output?.summary].filter(Boolean).join('\n'),
    })),
    ...statuses.map(({ context, state, description }) => ({ name: context, result: state, says: description ?? '' })),
  ];
  const failing = all.filter(({ result }) => hasFailed(result));
  return { state: ciStateOf(all), statuses: all, failing, reruns: failing.length > 0 ? notYetRerun(workflows) : [] };
}

async function latestRunsOn(github: GitHub, commit: string): Promise<WorkflowRun[]> {
  // GitHub Enterprise may have no Actions.
  const runs = await github
    .list<WorkflowRun>('/actions/runs', { head_sha: commit }, { key: 'workflow_runs' })
    .catch(orElse([404], []));
  return runs.filter(
    (run) => run === runs.find(({ workflow_id: id, event }) => id === run.workflow_id && event === run.event),
  );
}

function neverStarted({ conclusion }: WorkflowRun): boolean {
  return conclusion === 'startup_failure';
}

/** A job's log never changes, so it is read once. One that has expired, or that the token may not read, says nothing. */
export async function failureOf(github: GitHub, job: number, where: string): Promise<JobFailure> {
  const known = await github.memo.get<JobFailure>(`job ${job}`);
  if (known) return known;
  const log = await github.log(job).catch((error: unknown): string => {
    if (!(error instanceof ForgeError) || error.status !== 403) return orElse([404, 410], '')(error);
    github.gaps.set(`job-${job}`, `The log of "${where}" is left out. ${error.message}`);
    return '';
  });
  const failure = readJobLog(log, where);
  if (log) await github.memo.set(`job ${job}`, failure);
  return failure;
}

export function notYetRerun(runs: readonly WorkflowRun[]): number[] {
  return runs
    .filter((run) => hasFailed(run.conclusion) && !neverStarted(run) && (run.run_attempt ?? 1) === 1)
    .map(({ id }) => id);
}
