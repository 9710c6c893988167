// CI on GitHub: the checks and statuses of a commit, and the workflows of GitHub Actions.
import type { JobLogLine } from '../../core/forge/ci/job-log.ts';
import type { CiStatus } from '../../core/forge/ci/status.ts';
import type { Workflow, WorkflowJob, WorkflowRun } from '../../core/forge/ci/workflows.ts';
import { fallbackOn } from '../errors.ts';
import type { CommitCi, WorkflowApi } from '../forge.ts';
import type { GitHubClient } from './client.ts';
import { toCiResult, toJob, toWorkflow, toWorkflowRun } from './convert.ts';
import { extractFailedStep } from './job-log.ts';
import type { CheckRun, CommitStatus, JobJson, WorkflowJson, WorkflowRunJson } from './types.ts';

/** A workflow's last green run is usually among this many, and a whole page of runs is large. */
const FIRST_PAGE_SIZE = 5;

export async function readCommitCi(client: GitHubClient, commit: string): Promise<CommitCi> {
  const checkRuns = await client.listAll<CheckRun>(`/commits/${commit}/check-runs`, {}, 'check_runs');
  const commitStatuses = await client.listAll<CommitStatus>(`/commits/${commit}/status`, {}, 'statuses');
  const runs = await listLatestRuns(client, commit);
  // A workflow run has no check run until its jobs are queued, and none at all if it cannot start.
  const runsWithoutChecks = runs.filter(({ conclusion }) => conclusion === null || conclusion === 'startup_failure');
  const statuses = [
    ...runsWithoutChecks.map(workflowRunToStatus),
    ...checkRuns.map(checkRunToStatus),
    ...commitStatuses.map(commitStatusToStatus),
  ];
  const isRed = statuses.some(({ result }) => result === 'failure');
  const rerunnable = runs.map(toWorkflowRun).filter(({ canRerun }) => canRerun);
  return { statuses, reruns: isRed ? rerunnable.map(({ id }) => id) : [] };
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

/** The latest run on a commit, for each workflow and each event that triggers it. */
async function listLatestRuns(client: GitHubClient, commit: string): Promise<WorkflowRunJson[]> {
  // GitHub Enterprise may have no Actions.
  const runs = await client
    .listAll<WorkflowRunJson>('/actions/runs', { head_sha: commit }, 'workflow_runs')
    .catch(fallbackOn([404], []));
  return runs.filter(
    (run) => run === runs.find(({ workflow_id: id, event }) => id === run.workflow_id && event === run.event),
  );
}

export class GitHubActions implements WorkflowApi {
  readonly #client: GitHubClient;

  constructor(client: GitHubClient) {
    this.#client = client;
  }

  async listWorkflows(): Promise<Workflow[]> {
    const workflows = await this.#client.listAll<WorkflowJson>('/actions/workflows', {}, 'workflows');
    return workflows.map(toWorkflow);
  }

  async sampleRunsSinceGreen(workflow: number, branch: string): Promise<WorkflowRun[]> {
    const path = `/actions/workflows/${workflow}/runs`;
    const query = { branch, per_page: FIRST_PAGE_SIZE };
    let { workflow_runs: runs } = await this.#client.get<{ workflow_runs: WorkflowRunJson[] }>(path, query);
    if (runs.length >= FIRST_PAGE_SIZE && !runs.some(isGreenBranchRun)) {
      const what = `runs of ${runs[0]?.name ?? 'a workflow'}`;
      runs = await this.#client.sample(path, { branch }, { what, key: 'workflow_runs', stopAfter: isGreenBranchRun });
    }
    return runs.filter(isBranchRun).map(toWorkflowRun);
  }

  async sampleRuns(sinceMs: number): Promise<WorkflowRun[]> {
    const stopBefore = (run: WorkflowRunJson): boolean => Date.now() - Date.parse(run.created_at) > sinceMs;
    const sampling = { what: 'workflow runs', key: 'workflow_runs', stopBefore };
    const runs = await this.#client.sample('/actions/runs', {}, sampling);
    return runs.filter(hasWorkflowFile).map(toWorkflowRun);
  }

  async listJobs(run: number): Promise<WorkflowJob[]> {
    const jobs = await this.#client.listAll<JobJson>(`/actions/runs/${run}/jobs`, {}, 'jobs');
    return jobs.map(toJob);
  }

  async readFailedStep(job: number): Promise<JobLogLine[]> {
    return extractFailedStep(await this.#client.readLogTail(job));
  }

  async rerunFailedJobs(run: number): Promise<void> {
    const { canRerun } = toWorkflowRun(await this.#client.get(`/actions/runs/${run}`));
    if (canRerun) await this.#client.write('POST', `/actions/runs/${run}/rerun-failed-jobs`);
  }
}

/** GitHub's own workflows, such as Dependabot's, run on the event `dynamic`. */
function hasWorkflowFile({ event }: WorkflowRunJson): boolean {
  return event !== 'dynamic';
}

/** Runs for pull requests do not count, because a fork may have a branch of the same name. */
function isBranchRun(run: WorkflowRunJson): boolean {
  return hasWorkflowFile(run) && !run.event.startsWith('pull_request');
}

function isGreenBranchRun(run: WorkflowRunJson): boolean {
  return isBranchRun(run) && run.conclusion === 'success';
}
