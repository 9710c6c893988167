// The workflows that are red, and since when.

import { hasFailed } from '../../../core/forge/ci.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { listOf } from '../../../core/shared/text.ts';
import type { GitHub } from '../client.ts';
import type { Workflow, WorkflowRun } from '../types.ts';
import { isCalled, isWatched } from './workflows.ts';

/** Mostly a workflow's last green run is among so many, and a whole page of runs is large. */
const FIRST_LOOK = 5;

export interface Red {
  run: WorkflowRun;
  /** The run before this spell of red. */
  lastGreen?: number;
}

export async function watchedWorkflows(github: GitHub, globs: readonly string[]): Promise<number[]> {
  const all = await github.list<Workflow>('/actions/workflows', {}, { key: 'workflows' });
  const stray = globs.find((glob) => !glob.startsWith('!') && !all.some((workflow) => isCalled(workflow, glob)));
  if (stray) {
    const names = listOf(
      all.map(({ name }) => name),
      20,
    );
    throw new InputError(`workflows: ${github.fullName} has no workflow "${stray}". It has ${names || 'none'}.`);
  }
  return all.filter((workflow) => isWatched(workflow, globs)).map(({ id }) => id);
}

function saysAnything({ event, conclusion }: WorkflowRun): boolean {
  return event !== 'dynamic' && (conclusion === 'success' || hasFailed(conclusion));
}

/** Each workflow is asked for by itself, since a red one is red however many runs the others have had since. */
export async function redOnBranch(github: GitHub, workflows: readonly number[], branch: string): Promise<Red[]> {
  // A fork's pull request may come from a branch of the same name.
  const counts = (run: WorkflowRun): boolean => saysAnything(run) && !run.event.startsWith('pull_request');
  const through = (run: WorkflowRun): boolean => counts(run) && run.conclusion === 'success';
  const reds: Red[] = [];
  for (const id of workflows) {
    const path = `/actions/workflows/${id}/runs`;
    const few = (await github.get<{ workflow_runs: WorkflowRun[] }>(path, { branch, per_page: FIRST_LOOK }))
      .workflow_runs;
    const enough = few.length < FIRST_LOOK || few.some(through);
    const runs = enough ? few : await github.list<WorkflowRun>(path, { branch }, { key: 'workflow_runs', through });
    reds.push(...redAmong(runs.filter(counts)));
  }
  return reds;
}

export async function redAnywhere(github: GitHub, workflows: readonly number[], sinceMs: number): Promise<Red[]> {
  const until = ({ created_at }: WorkflowRun): boolean => Date.now() - Date.parse(created_at) > sinceMs;
  const runs = await github.list<WorkflowRun>('/actions/runs', {}, { key: 'workflow_runs', until });
  return redAmong(runs.filter((run) => workflows.includes(run.workflow_id) && saysAnything(run)));
}

/** For each workflow and branch, its last run, if that failed. `runs` are newest first. */
function redAmong(runs: readonly WorkflowRun[]): Red[] {
  const alike =
    (a: WorkflowRun) =>
    (b: WorkflowRun): boolean =>
      a.workflow_id === b.workflow_id &&
      a.head_branch === b.head_branch &&
      a.head_repository?.full_name === b.head_repository?.full_name;
  return runs
    .filter((run) => run.conclusion !== 'success' && runs.find(alike(run)) === run)
    .map((run) => ({ run, lastGreen: runs.filter(alike(run)).find(({ conclusion }) => conclusion === 'success')?.id }));
}
