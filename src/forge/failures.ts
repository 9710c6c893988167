// Failed workflow runs as items: one for each cause, however many runs have it.
import { hasFailed } from '../core/forge/ci.ts';
import type { JobFailure } from '../core/forge/job-log.ts';
import type { Item } from '../core/loops/item.ts';
import type { SourceOf } from '../core/loops/source.ts';
import { count } from '../core/text.ts';
import { failureOf, notYetRerun } from './ci.ts';
import type { GitHub } from './github.ts';
import type { Job, WorkflowRun } from './types.ts';

/** Of one run. A matrix fails in many jobs for one cause. */
const JOBS_READ = 5;
const PLACES_NAMED = 30;

interface Red {
  run: WorkflowRun;
  /** The run before this spell of red. */
  lastGreen?: number;
}

interface Cause {
  failure: JobFailure;
  reds: Red[];
  places: string[];
}

/** For each workflow and branch, its last run that said anything, if that failed. */
export async function redRuns(github: GitHub, branch: string | undefined, sinceMs?: number): Promise<Red[]> {
  const path = '/actions/runs';
  const until = ({ created_at }: WorkflowRun): boolean => Date.now() - Date.parse(created_at) > (sinceMs ?? 0);
  // A red branch is red however long ago it last ran.
  const all = branch
    ? (await github.get<{ workflow_runs: WorkflowRun[] }>(path, { branch, per_page: 100 })).workflow_runs
    : await github.list<WorkflowRun>(path, {}, { key: 'workflow_runs', until });
  // A fork's pull request may come from a branch of the same name.
  const runs = all.filter(
    ({ event, conclusion }) =>
      (conclusion === 'success' || hasFailed(conclusion)) && !(branch && event.startsWith('pull_request')),
  );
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

export async function failureItems(github: GitHub, { branch, sinceMs }: SourceOf<'failed-runs'>): Promise<Item[]> {
  const causes = new Map<string, Cause>();
  for (const red of await redRuns(github, branch, sinceMs)) {
    const { run } = red;
    const jobs = await github.list<Job>(`/actions/runs/${run.id}/jobs`, {}, { key: 'jobs' });
    for (const job of jobs.filter(({ conclusion }) => hasFailed(conclusion)).slice(0, JOBS_READ)) {
      const step = job.steps?.find(({ conclusion }) => hasFailed(conclusion))?.name;
      const where = [run.name, job.name.replace(/ \(.*\)$/, ''), step].filter(Boolean).join(' › ');
      const failure = await failureOf(github, job.id, where);
      const cause = causes.get(failure.signature) ?? { failure, reds: [], places: [] };
      const pull = run.pull_requests?.[0] ? ` (#${run.pull_requests[0].number})` : '';
      cause.places.push(`${where}, on ${run.head_branch}${pull} at ${run.head_sha.slice(0, 8)}: ${run.html_url}`);
      if (!cause.reds.includes(red)) cause.reds.push(red);
      causes.set(failure.signature, cause);
    }
  }
  return [...causes.values()].sort((a, b) => b.reds.length - a.reds.length).map((cause) => itemOf(cause, branch));
}

function itemOf({ failure, reds, places }: Cause, branch: string | undefined): Item {
  const runs = reds.map(({ run }) => run);
  const reruns = notYetRerun(runs);
  const first = reds.toSorted((a, b) => a.run.workflow_id - b.run.workflow_id)[0] as Red;
  // On one branch, one spell of red is one revision. Over all branches, a cause that is still there comes up once a month.
  const spell = branch
    ? `after-${first.lastGreen ?? 0}${reruns.length === 0 ? '-again' : ''}`
    : (runs[0]?.created_at.slice(0, 7) ?? '');
  const hint = failure.infrastructure ? 'The log points at the runner or the network, and not at the code.' : '';
  const listed = places.slice(0, PLACES_NAMED).map((place) => `- ${place}`);
  return {
    ...{
      id: `failure-${failure.signature}`,
      title: failure.headline,
      revision: spell,
      branch,
      url: runs[0]?.html_url,
      outside: true,
    },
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
    subject: {
      type: 'failure',
      red: true,
      reruns,
      workflows: branch ? { branch, ids: runs.map((run) => run.workflow_id) } : undefined,
    },
  };
}
