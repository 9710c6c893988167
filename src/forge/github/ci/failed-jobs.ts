// Failed workflow runs as items: one for each cause, however many runs have it.
import { hasFailed } from '../../../core/forge/ci.ts';
import { type JobFailure, unstarted } from '../../../core/forge/job-log.ts';
import { redStreakOf } from '../../../core/forge/red-streak.ts';
import type { Item } from '../../../core/loops/item.ts';
import type { SourceOf } from '../../../core/loops/source.ts';
import { count } from '../../../core/shared/text.ts';
import type { GitHub } from '../client.ts';
import type { Job, WorkflowRun } from '../types.ts';
import { type Red, redAnywhere, redOnBranch, watchedWorkflows } from './failed-runs.ts';
import { failureOf, notYetRerun } from './status.ts';

/** Of one run. A matrix fails in many jobs for one cause. */
const JOBS_READ = 5;
const PLACES_NAMED = 30;

interface Cause {
  failure: JobFailure;
  /** The first job that has it. */
  where: string;
  reds: Red[];
  places: string[];
}

export async function failureItems(github: GitHub, source: SourceOf<'failed-runs'>): Promise<Item[]> {
  const { branch, sinceMs } = source;
  const workflows = await watchedWorkflows(github, source.workflows);
  const causes = new Map<string, Cause>();
  for (const red of await (branch ? redOnBranch(github, workflows, branch) : redAnywhere(github, workflows, sinceMs))) {
    const { run } = red;
    for (const { where, failure } of await failuresOf(github, run)) {
      const cause = causes.get(failure.signature) ?? { failure, where, reds: [], places: [] };
      const pull = run.pull_requests?.[0] ? ` (#${run.pull_requests[0].number})` : '';
      cause.places.push(`${where}, on ${run.head_branch}${pull} at ${run.head_sha.slice(0, 8)}: ${run.html_url}`);
      if (!cause.reds.includes(red)) cause.reds.push(red);
      causes.set(failure.signature, cause);
    }
  }
  // A fix goes under the name of the first cause that shows here, so one that names its error goes before one that does not.
  return [...causes.values()]
    .sort((a, b) => Number(b.failure.specific) - Number(a.failure.specific) || b.reds.length - a.reds.length)
    .map((cause) => itemOf(cause, branch));
}

async function failuresOf(github: GitHub, run: WorkflowRun): Promise<Pick<Cause, 'where' | 'failure'>[]> {
  const jobs = await github.list<Job>(`/actions/runs/${run.id}/jobs`, {}, { key: 'jobs' });
  const failures: Pick<Cause, 'where' | 'failure'>[] = [];
  for (const job of jobs.filter(({ conclusion }) => hasFailed(conclusion)).slice(0, JOBS_READ)) {
    const step = job.steps?.find(({ conclusion }) => hasFailed(conclusion))?.name;
    const where = [run.name, job.name.replace(/ \(.*\)$/, ''), step].filter(Boolean).join(' › ');
    failures.push({ where, failure: await failureOf(github, job.id, where) });
  }
  const where = run.name ?? 'A workflow';
  return failures.length > 0 ? failures : [{ where, failure: unstarted(where) }];
}

function itemOf({ failure, where, reds, places }: Cause, branch: string | undefined): Item {
  const runs = reds.map(({ run }) => run);
  const reruns = notYetRerun(runs);
  // On one branch, one spell of red is one revision. Over all branches, a cause that is still there comes up once a month.
  const spell = branch
    ? redStreakOf(
        reds.map(({ run, lastGreen }) => ({ workflow: run.workflow_id, lastGreen })),
        reruns.length === 0,
      )
    : (runs[0]?.created_at.slice(0, 7) ?? '');
  const hint = failure.infrastructure
    ? 'This points at the runner, the network or the workflow, and not at the code.'
    : '';
  const listed = places.slice(0, PLACES_NAMED).map((place) => `- ${place}`);
  return {
    id: `failure-${failure.signature}`,
    title: failure.headline,
    revision: spell,
    branch,
    url: runs[0]?.html_url,
    outside: true,
    body: [
      `It fails in ${count(runs.length, 'workflow run')}:\n${listed.join('\n')}`,
      hint,
      `The log:\n${failure.excerpt}`,
    ]
      .filter(Boolean)
      .join('\n\n'),
    data: {
      runs: runs.length,
      branches: [...new Set(runs.map((run) => run.head_branch))],
      infrastructure: failure.infrastructure,
    },
    failures: [{ ...failure, name: where }],
    subject: {
      type: 'failure',
      red: true,
      reruns,
      workflows: branch ? { branch, ids: runs.map((run) => run.workflow_id) } : undefined,
    },
  };
}
