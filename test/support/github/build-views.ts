// Workflow runs, jobs, check runs and deployments as the REST API shows them.
import { example, NAME, OWNER, WEB } from './examples.ts';
import { idOf, pick, relinked } from './views.ts';

const pathOf = ({ workflow, event }) =>
  `${event === 'dynamic' ? 'dynamic' : '.github/workflows'}/${workflow.toLowerCase().replace(/\W+/g, '-')}.yml`;

export function buildViews(api, t, v) {
  const { workflow_run } = example(api, 'workflow_run', 'completed');
  const { workflow_job } = example(api, 'workflow_job', 'completed');
  const { check_run } = example(api, 'check_run', 'completed');
  const { deployment, deployment_status } = example(api, 'deployment_status', 'created');

  /** As on GitHub: the open pull requests of the run's branch, and never one from a fork. */
  function pullsOf(run) {
    const repo = { id: v.repository().id, url: v.home, name: NAME };
    return t.pulls
      .filter((pull) => pull.state === 'open' && !pull.fork && !run.fork && pull.branch === run.branch)
      .map((pull) => ({
        ...pick(pull, 'id', 'number'),
        url: `${v.home}/pulls/${pull.number}`,
        head: { ref: pull.branch, sha: t.head(pull), repo },
        base: { ref: pull.base, sha: t.base(pull), repo },
      }));
  }

  const progress = (run) => ({
    ...pick(run, 'status', 'conclusion'),
    started_at: run.run_started_at,
    completed_at: run.status === 'completed' ? run.updated_at : null,
  });

  const job = (run) => ({
    ...progress(run),
    id: run.jobId,
    name: run.job,
    head_sha: run.sha,
    html_url: `${WEB}/actions/runs/${run.id}/job/${run.jobId}`,
  });

  return {
    workflow: (run, state = 'active') => ({
      ...pick(run, 'created_at', 'updated_at'),
      id: idOf(run.workflow),
      name: run.workflow,
      state,
      path: pathOf(run),
      url: `${v.home}/actions/workflows/${idOf(run.workflow)}`,
    }),

    run: (run) => ({
      ...relinked(workflow_run, /\/runs\/\d+/g, `/runs/${run.id}`),
      ...pick(run, 'id', 'event', 'status', 'conclusion', 'run_attempt', 'run_number'),
      ...pick(run, 'created_at', 'updated_at', 'run_started_at'),
      name: run.workflow,
      workflow_id: idOf(run.workflow),
      display_title: run.title,
      check_suite_id: run.suiteId,
      path: pathOf(run),
      head_branch: run.branch,
      head_sha: run.sha,
      pull_requests: pullsOf(run),
      head_commit: { ...workflow_run.head_commit, id: run.sha, message: run.title },
      actor: v.user('colleague'),
      triggering_actor: v.user('colleague'),
      repository: v.repository(),
      head_repository: v.repository(run.fork ? (t.find(run.pull)?.user ?? 'outsider') : OWNER),
    }),

    job: (run) => ({
      ...workflow_job,
      ...job(run),
      created_at: run.run_started_at,
      run_id: run.id,
      run_attempt: run.run_attempt,
      workflow_name: run.workflow,
      head_branch: run.branch,
      url: `${v.home}/actions/jobs/${run.jobId}`,
      run_url: `${v.home}/actions/runs/${run.id}`,
      check_run_url: `${v.home}/check-runs/${run.jobId}`,
      steps: run.status === 'queued' ? [] : [{ ...progress(run), name: run.step, number: 1 }],
    }),

    checkRun: (run) => ({
      ...check_run,
      ...job(run),
      url: `${v.home}/check-runs/${run.jobId}`,
      details_url: job(run).html_url,
      check_suite: { id: run.suiteId },
      pull_requests: pullsOf(run),
      deployment: undefined,
      app: { ...check_run.app, slug: 'github-actions', name: 'GitHub Actions' },
      output: { ...check_run.output, title: null, summary: null, text: null },
    }),

    deployment: (record) => ({
      ...relinked(deployment, /\/deployments\/\d+/g, `/deployments/${record.id}`),
      ...pick(record, 'id', 'sha', 'ref', 'environment', 'created_at', 'updated_at'),
      original_environment: record.environment,
      creator: v.user('colleague'),
    }),

    deploymentStatus: (record) => ({
      ...relinked(deployment_status, /\/deployments\/\d+/g, `/deployments/${record.id}`),
      ...pick(record, 'id', 'state', 'environment', 'created_at', 'updated_at'),
      creator: v.user('colleague'),
      target_url: WEB,
      log_url: WEB,
      environment_url: undefined,
    }),
  };
}
