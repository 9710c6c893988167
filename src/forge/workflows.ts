// Reads a forge's own CI: which workflows are red, and why a job failed.
import { type JobFailure, type JobLogLine, summarizeJobLog } from '../core/forge/ci/job-log.ts';
import { findRedRuns, type RedRun } from '../core/forge/ci/workflows.ts';
import { InputError } from '../core/shared/errors.ts';
import { hasStatus } from './errors.ts';
import type { Forge, WorkflowApi } from './forge.ts';

export function requireWorkflows(forge: Forge): WorkflowApi {
  if (!forge.workflows) throw new InputError(`pawl cannot read or re-run workflow runs on ${forge.name}.`);
  return forge.workflows;
}

/** Each workflow is requested separately, since a red workflow stays red however many runs the others have had since. */
export async function readRedRunsOnBranch(
  forge: Forge,
  workflows: readonly number[],
  branch: string,
): Promise<RedRun[]> {
  const redRuns: RedRun[] = [];
  for (const workflow of workflows) {
    const runs = await requireWorkflows(forge).sampleRunsSinceGreen(workflow, branch);
    redRuns.push(...findRedRuns(runs));
  }
  return redRuns;
}

/** A job's log never changes, so it is read only once. `where` names the job. */
export async function readJobFailure(forge: Forge, job: number, where: string): Promise<JobFailure> {
  const cached = await forge.cache.get<JobFailure>(`job ${job}`);
  if (cached) return cached;
  const log = await readLog(forge, job, where);
  const failure = summarizeJobLog(log, where);
  if (log.length > 0) await forge.cache.set(`job ${job}`, failure);
  return failure;
}

/** Empty if the log has expired, or if the token is not allowed to read it. */
async function readLog(forge: Forge, job: number, where: string): Promise<JobLogLine[]> {
  try {
    return await requireWorkflows(forge).readFailedStep(job);
  } catch (error) {
    if (!hasStatus(error, [403, 404, 410])) throw error;
    if (error.status === 403) forge.omissions.set(`job-${job}`, `The log of "${where}" is left out. ${error.message}`);
    return [];
  }
}
