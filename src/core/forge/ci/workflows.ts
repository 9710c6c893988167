// The workflows of a forge's own CI: which of them a loop watches, and which of them are red.
import { matchesName } from '../../shared/globs.ts';
import type { CiResult } from './status.ts';

export interface Workflow {
  id: number;
  name: string;
  path: string;
  /** False if the workflow is deleted or disabled, has no file, or is pawl's own. No commit could turn it green. */
  isActive: boolean;
}

export interface WorkflowRun {
  id: number;
  /** The workflow's id and name. */
  workflow: number;
  name?: string;
  result: CiResult;
  /** The run failed after it had started, and nobody has re-run it yet. */
  canRerun: boolean;
  branch: string | null;
  commit: string;
  /** The repository that `branch` is in, which may be a fork. */
  repository?: string;
  /** The number of the pull request that the run belongs to. */
  pull?: number;
  url: string;
  createdAt: string;
}

export interface WorkflowJob {
  id: number;
  /** Equal for all the jobs of one matrix. */
  name: string;
  result: CiResult;
  failedStep?: string;
}

/** The latest run of a workflow on a branch, where that run failed. */
export interface RedRun {
  run: WorkflowRun;
  /** The id of the last run before this red streak. */
  lastGreen?: number;
}

/** Whether the glob matches the workflow's name, its path or the name of its file. */
export function matchesWorkflow({ name, path }: Workflow, glob: string): boolean {
  const fileName = path.split('/').at(-1) ?? '';
  return [name, path, fileName].some((text) => matchesName(glob.toLowerCase(), text.toLowerCase()));
}

/** The last glob that matches decides. A glob that starts with `!` excludes the workflow. */
export function isWatched(workflow: Workflow, globs: readonly string[]): boolean {
  if (!workflow.isActive) return false;
  const last = globs.findLast((glob) => matchesWorkflow(workflow, glob.replace(/^!/, '')));
  return last === undefined ? globs.every((glob) => glob.startsWith('!')) : !last.startsWith('!');
}

/** `runs` must be newest first. Runs that neither passed nor failed are ignored. */
export function findRedRuns(runs: readonly WorkflowRun[]): RedRun[] {
  const finished = runs.filter(({ result }) => result === 'success' || result === 'failure');
  return finished.flatMap((run): RedRun[] => {
    if (run.result === 'success') return [];
    const series = finished.filter((other) => isSameSeries(run, other));
    if (series[0] !== run) return [];
    return [{ run, lastGreen: series.find(({ result }) => result === 'success')?.id }];
  });
}

function isSameSeries(one: WorkflowRun, other: WorkflowRun): boolean {
  return one.workflow === other.workflow && one.branch === other.branch && one.repository === other.repository;
}
