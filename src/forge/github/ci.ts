// The workflows of GitHub Actions.
import type { JobLogLine } from '../../core/forge/ci/job-log.ts';
import type { Workflow, WorkflowJob, WorkflowRun } from '../../core/forge/ci/workflows.ts';
import type { WorkflowApi } from '../forge.ts';
import type { GitHubClient } from './client.ts';
import { toJob, toWorkflow, toWorkflowRun } from './convert.ts';
import { extractFailedStep } from './job-log.ts';
import { isOwnCheckSuite, isOwnWorkflow } from './own-workflow.ts';
import type { JobJson, WorkflowJson, WorkflowRunJson } from './types.ts';

/** A workflow's last green run is usually among this many, and a whole page of runs is large. */
const FIRST_PAGE_SIZE = 5;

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
    return runs.filter((run) => hasWorkflowFile(run) && !isOwnWorkflow(run)).map(toWorkflowRun);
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

  isOwnCheckSuite(suite: number): Promise<boolean> {
    return isOwnCheckSuite(this.#client, suite);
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
