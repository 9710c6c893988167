// The CI of one commit on GitHub: its check runs, its statuses, and the workflow runs that have no check yet.
import type { CiStatus } from '../../core/forge/ci/status.ts';
import { fallbackOn } from '../errors.ts';
import type { CommitCi } from '../forge.ts';
import type { GitHubClient } from './client.ts';
import { toCiResult, toWorkflowRun } from './convert.ts';
import { WITHOUT_CHECK_RUNS } from './needs.ts';
import { isOwnWorkflow } from './own-workflow.ts';
import type { CheckRun, CommitStatus, JobJson, WorkflowRunJson } from './types.ts';

const CHECK_RUNS_OMISSION = 'check runs';

export async function readCommitCi(client: GitHubClient, commit: string): Promise<CommitCi> {
  const checkRuns = await listCheckRuns(client, commit);
  const commitStatuses = await client.listAll<CommitStatus>(`/commits/${commit}/status`, {}, 'statuses');
  // GitHub Enterprise may have no Actions.
  const allRuns = await client
    .listAll<WorkflowRunJson>('/actions/runs', { head_sha: commit }, 'workflow_runs')
    .catch(fallbackOn([404], []));
  const runs = allRuns.filter((run) => !isOwnWorkflow(run) && !isSuperseded(run, allRuns));
  const ignoredRuns = allRuns.filter((run) => !runs.includes(run));
  const checks = checkRuns
    ? checkRuns.filter((check) => !ignoredRuns.some((run) => belongsTo(check, run))).map(checkRunToStatus)
    : await readJobStatuses(client, runs);
  // A workflow run has no check run until its jobs are queued, and none at all if it cannot start.
  const runsWithoutChecks = runs.filter(({ conclusion }) => conclusion === null || conclusion === 'startup_failure');
  const statuses = [
    ...runsWithoutChecks.map(workflowRunToStatus),
    ...checks,
    ...commitStatuses.map(commitStatusToStatus),
  ];
  const isRed = statuses.some(({ result }) => result === 'failure');
  const rerunnable = runs.map(toWorkflowRun).filter(({ canRerun }) => canRerun);
  return { statuses, reruns: isRed ? rerunnable.map(({ id }) => id) : [] };
}

/** Undefined if the token is refused, as a fine-grained token is. Each refusal uses up a request, so one is enough. */
async function listCheckRuns(client: GitHubClient, commit: string): Promise<CheckRun[] | undefined> {
  if (client.omissions.has(CHECK_RUNS_OMISSION)) return undefined;
  const checkRuns = await client
    .listAll<CheckRun>(`/commits/${commit}/check-runs`, {}, 'check_runs')
    .catch(fallbackOn([403], undefined));
  if (!checkRuns) client.omissions.set(CHECK_RUNS_OMISSION, WITHOUT_CHECK_RUNS);
  return checkRuns;
}

/** In GitHub Actions, each job is a check run. */
async function readJobStatuses(client: GitHubClient, runs: readonly WorkflowRunJson[]): Promise<CiStatus[]> {
  const jobs: JobJson[] = [];
  for (const { id } of runs) jobs.push(...(await client.listAll<JobJson>(`/actions/runs/${id}/jobs`, {}, 'jobs')));
  return jobs.map(({ id, name, conclusion }) => ({ name, result: toCiResult(conclusion), job: Number(id) }));
}

/**
 * One run counts for each workflow and each event that triggers it. That is the latest, but a run that was skipped or
 * cancelled says nothing about the commit, and so replaces no other. `all` is newest first.
 */
function isSuperseded(run: WorkflowRunJson, all: readonly WorkflowRunJson[]): boolean {
  const series = all.filter(({ workflow_id: id, event }) => id === run.workflow_id && event === run.event);
  const latest = series.find(({ conclusion }) => conclusion !== 'skipped' && conclusion !== 'cancelled');
  return run !== (latest ?? series[0]);
}

function belongsTo({ check_suite: suite }: CheckRun, run: WorkflowRunJson): boolean {
  return Boolean(suite) && suite?.id === run.check_suite_id;
}

function workflowRunToStatus({ name, conclusion }: WorkflowRunJson): CiStatus {
  return { name: name ?? 'A workflow', result: toCiResult(conclusion), hasNotStarted: true };
}

function checkRunToStatus({ id, name, conclusion, app, output }: CheckRun): CiStatus {
  return {
    name,
    result: toCiResult(conclusion),
    job: app?.slug === 'github-actions' ? Number(id) : undefined,
    summary: [output?.title, output?.summary].filter(Boolean).join('\n'),
  };
}

function commitStatusToStatus({ context, state, description }: CommitStatus): CiStatus {
  return { name: context, result: toCiResult(state), summary: description ?? '' };
}
