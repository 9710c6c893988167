// The source `failed-runs`: one item for each cause of failure, however many workflow runs have that cause.

import { type JobFailure, startupFailure } from '../../core/forge/ci/job-log.ts';
import { redStreakRevision } from '../../core/forge/ci/red-streak.ts';
import {
  findRedRuns,
  isWatched,
  matchesWorkflow,
  type RedRun,
  type WorkflowRun,
} from '../../core/forge/ci/workflows.ts';
import type { Item } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { InputError } from '../../core/shared/errors.ts';
import { formatList } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import type { Forge } from '../forge.ts';
import { readJobFailure, readRedRunsOnBranch, requireWorkflows } from '../workflows.ts';

/** The limit for one workflow run. A matrix often fails in many jobs for the same cause. */
const JOBS_READ = 5;
const PLACES_NAMED = 30;

interface FailedJob {
  failure: JobFailure;
  /** The names of the workflow, the job and the step. */
  where: string;
}

/** The first job that failed for this cause, and all the runs that did. */
interface Cause extends FailedJob {
  redRuns: RedRun[];
  places: string[];
}

export async function listFailureItems(forge: Forge, source: SourceOf<'failed-runs'>): Promise<Item[]> {
  const causes = new Map<string, Cause>();
  for (const redRun of await readRedRuns(forge, source)) {
    const { run } = redRun;
    for (const { where, failure } of await readFailedJobs(forge, run)) {
      const cause = causes.get(failure.signature) ?? { failure, where, redRuns: [], places: [] };
      const pull = run.pull ? ` (#${run.pull})` : '';
      cause.places.push(`${where}, on ${run.branch}${pull} at ${run.commit.slice(0, 8)}: ${run.url}`);
      if (!cause.redRuns.includes(redRun)) cause.redRuns.push(redRun);
      causes.set(failure.signature, cause);
    }
  }
  // A fix is named after the first cause that reproduces, so the causes that name their error come first.
  return [...causes.values()]
    .sort((a, b) => Number(b.failure.specific) - Number(a.failure.specific) || b.redRuns.length - a.redRuns.length)
    .map((cause) => causeToItem(cause, source.branch));
}

async function readRedRuns(forge: Forge, source: SourceOf<'failed-runs'>): Promise<RedRun[]> {
  const watched = await listWatchedWorkflows(forge, source);
  if (source.branch) return readRedRunsOnBranch(forge, watched, source.branch);
  const runs = await requireWorkflows(forge).sampleRuns(source.sinceMs);
  return findRedRuns(runs.filter(({ workflow }) => watched.includes(workflow)));
}

async function listWatchedWorkflows(
  forge: Forge,
  { workflows: globs, branch }: SourceOf<'failed-runs'>,
): Promise<number[]> {
  const all = await requireWorkflows(forge).listWorkflows(branch);
  const unknown = globs.find((glob) => !glob.startsWith('!') && !all.some((each) => matchesWorkflow(each, glob)));
  if (unknown) {
    const names = all.map(({ name }) => name);
    const known = formatList(names, 20) || 'none';
    throw new InputError(`workflows: ${forge.repository} has no workflow "${unknown}". It has ${known}.`);
  }
  return all.filter((workflow) => isWatched(workflow, globs)).map(({ id }) => id);
}

async function readFailedJobs(forge: Forge, run: WorkflowRun): Promise<FailedJob[]> {
  const jobs = await requireWorkflows(forge).listJobs(run.id);
  const failedJobs: FailedJob[] = [];
  for (const job of jobs.filter(({ result }) => result === 'failure').slice(0, JOBS_READ)) {
    const where = [run.name, job.name, job.failedStep].filter(Boolean).join(' › ');
    failedJobs.push({ where, failure: await readJobFailure(forge, job.id, where) });
  }
  if (failedJobs.length > 0) return failedJobs;
  const where = run.name ?? 'A workflow';
  return [{ where, failure: startupFailure(where) }];
}

function causeToItem({ failure, where, redRuns, places }: Cause, branch: string | undefined): Item {
  const runs = redRuns.map(({ run }) => run);
  const reruns = runs.filter(({ canRerun }) => canRerun).map(({ id }) => id);
  // On one branch, each red streak is one revision. Across all branches, a cause that remains comes up once a month.
  const streaks = redRuns.map(({ run, lastGreen }) => ({ workflow: run.workflow, lastGreen }));
  const month = runs[0]?.createdAt.slice(0, 7) ?? '';
  const placeLines = places.slice(0, PLACES_NAMED).map((place) => `- ${place}`);
  const paragraphs = [
    `It fails in ${count(runs.length, 'workflow run')}:\n${placeLines.join('\n')}`,
    failure.infrastructure && 'This points at the runner, the network or the workflow, and not at the code.',
    `The log:\n${failure.excerpt}`,
  ];
  return {
    id: `failure-${failure.signature}`,
    title: failure.headline,
    revision: branch ? redStreakRevision(streaks, reruns.length === 0) : month,
    branch,
    url: runs[0]?.url,
    outside: true,
    body: paragraphs.filter(Boolean).join('\n\n'),
    data: {
      runs: runs.length,
      branches: [...new Set(runs.map((run) => run.branch))],
      infrastructure: failure.infrastructure,
    },
    failures: [{ ...failure, name: where }],
    subject: {
      type: 'failure',
      red: true,
      reruns,
      workflows: branch ? { branch, ids: runs.map((run) => run.workflow) } : undefined,
    },
  };
}
