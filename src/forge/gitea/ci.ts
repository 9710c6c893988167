// CI on Gitea. Every CI there, Gitea Actions included, reports through commit statuses. So a status's context stands for a
// workflow, its latest status on a commit for a run with one job, and its description for that job's log.

import { createHash } from 'node:crypto';
import type { JobLogLine } from '../../core/forge/ci/job-log.ts';
import type { CiResult } from '../../core/forge/ci/status.ts';
import type { Workflow, WorkflowJob, WorkflowRun } from '../../core/forge/ci/workflows.ts';
import type { CommitCi, WorkflowApi } from '../forge.ts';
import type { GiteaClient, Query } from './client.ts';
import { toCiResult, toUtc } from './convert.ts';
import type { CommitJson, PullJson, RepositoryJson, StatusJson } from './types.ts';

/** A branch's history is searched this far for a context, and for its last green status. */
const COMMITS_READ = 20;
/** Gitea Actions names a context "WORKFLOW / JOB (EVENT)". A loop may name it by its workflow. */
const ACTIONS_CONTEXT = /^(.+?) \/ .+ \(\w+\)$/;

/** The latest status of each context. */
export async function readStatuses(client: GiteaClient, commit: string): Promise<StatusJson[]> {
  const all = await client.listAll<StatusJson>(`/commits/${commit}/statuses`);
  return [...new Map(all.toSorted((a, b) => a.id - b.id).map((status) => [status.context, status])).values()];
}

export async function readCommitCi(client: GiteaClient, commit: string): Promise<CommitCi> {
  const statuses = (await readStatuses(client, commit)).map((status) => ({
    name: status.context,
    result: toCiResult(status),
    summary: status.description,
  }));
  return { statuses, reruns: [] };
}

/** Gitea has no ids for these, so each gets a number that follows from its names. */
function idOf(...parts: (string | number)[]): number {
  return createHash('sha256').update(parts.join('\0')).digest().readUIntBE(0, 6);
}

export class GiteaStatuses implements WorkflowApi {
  readonly #client: GiteaClient;
  readonly #byBranch = new Map<string, Promise<WorkflowRun[]>>();
  /** By run. Only the runs that this object has listed are asked about. */
  readonly #descriptions = new Map<number, { result: CiResult; text: string }>();

  constructor(client: GiteaClient) {
    this.#client = client;
  }

  async listWorkflows(branch?: string): Promise<Workflow[]> {
    const runs = branch === undefined ? await this.sampleRuns() : await this.#runsOn(branch);
    const names = new Map(runs.map(({ workflow, name = '' }) => [workflow, name]));
    return [...names].map(([id, name]) => ({
      id,
      name,
      path: ACTIONS_CONTEXT.exec(name)?.[1] ?? name,
      isActive: true,
    }));
  }

  /** The last green run names a red streak, so it is remembered for a streak that outlasts the commits that are read. */
  async sampleRunsSinceGreen(workflow: number, branch: string): Promise<WorkflowRun[]> {
    const runs = (await this.#runsOn(branch)).filter((run) => run.workflow === workflow);
    const key = `green ${workflow} ${branch}`;
    const green = runs.find(({ result }) => result === 'success') ?? (await this.#client.cache.get<WorkflowRun>(key));
    if (green) await this.#client.cache.set(key, green);
    return green && !runs.includes(green) ? [...runs, green] : runs;
  }

  /** Those of the default branch, and of the latest commit of each open pull request. */
  async sampleRuns(sinceMs = Number.POSITIVE_INFINITY): Promise<WorkflowRun[]> {
    const { default_branch: main } = await this.#client.get<RepositoryJson>('');
    const runs = [...(await this.#runsOn(main))];
    for (const { head, number, html_url } of await this.#client.sample<PullJson>('open pull requests', '/pulls', {
      state: 'open',
    })) {
      const own = await this.#runsOf({ sha: head.sha, html_url }, head.label);
      runs.push(...own.map((run) => ({ ...run, pull: number, repository: String(head.repo_id) })));
    }
    return runs.filter(({ createdAt }) => Date.now() - Date.parse(createdAt) <= sinceMs);
  }

  async listJobs(run: number): Promise<WorkflowJob[]> {
    const known = this.#descriptions.get(run);
    return known ? [{ id: run, name: '', result: known.result }] : [];
  }

  async readFailedStep(job: number): Promise<JobLogLine[]> {
    const lines = this.#descriptions.get(job)?.text.split('\n') ?? [];
    return lines.filter((text) => text.trim()).map((text) => ({ text }));
  }

  #runsOn(branch: string): Promise<WorkflowRun[]> {
    const runs = this.#byBranch.get(branch) ?? this.#readBranch(branch);
    this.#byBranch.set(branch, runs);
    return runs;
  }

  /** Only first parents count, since the commits that a merge brings in have the statuses of their own branch. */
  async #readBranch(branch: string): Promise<WorkflowRun[]> {
    const runs: WorkflowRun[] = [];
    const known = new Map<string, CommitJson>();
    let next: string | undefined = branch;
    for (let read = 0; next !== undefined && read < COMMITS_READ; read++) {
      if (!known.has(next)) {
        const query: Query = { sha: next, stat: false, files: false, verification: false };
        const commits: CommitJson[] = await this.#client.listFirst(COMMITS_READ, '/commits', query);
        for (const [at, each] of commits.entries()) known.set(at === 0 ? next : each.sha, each);
      }
      const commit: CommitJson | undefined = known.get(next);
      if (commit) runs.push(...(await this.#runsOf(commit, branch)));
      next = commit?.parents?.[0]?.sha;
    }
    return runs;
  }

  async #runsOf({ sha, html_url }: Pick<CommitJson, 'sha' | 'html_url'>, branch: string): Promise<WorkflowRun[]> {
    return (await readStatuses(this.#client, sha)).map((status) => {
      const id = idOf(sha, status.id);
      const result = toCiResult(status);
      this.#descriptions.set(id, { result, text: status.description });
      return {
        id,
        workflow: idOf(status.context),
        name: status.context,
        result,
        canRerun: false,
        branch,
        commit: sha,
        // Gitea Actions gives only a path.
        url: URL.parse(status.target_url, html_url)?.href ?? html_url,
        createdAt: toUtc(status.created_at),
      };
    });
  }
}
