// Workflow runs, checks, commit statuses and deployments.
import { hasJob } from './builds.ts';
import { created, found, matches, ok, page, Refusal, sorted } from './replies.ts';
import { idOf } from './views.ts';

const DAY = 86_400_000;
const latest = (list, key) => [...new Map(list.map((each) => [each[key], each])).values()];

/** GitHub's search syntax for dates: `>=A`, `<A`, `A..B` or `A`. A date without a time means that whole day. */
function within(range, timestamp) {
  const at = Date.parse(timestamp);
  const start = (text) => {
    if (Number.isNaN(Date.parse(text))) throw new Error(`created=${range} is not a range of dates`);
    return Date.parse(text);
  };
  const from = (text) => text === '*' || at >= start(text);
  const upTo = (text) => text === '*' || at < start(text) + (text.includes('T') ? 1 : DAY);
  const [, operator, rest] = range.match(/^([<>]=?)?(.*)$/);
  if (operator) return { '>=': from(rest), '<': !from(rest), '<=': upTo(rest), '>': !upTo(rest) }[operator];
  const [first, last = first] = rest.split('..');
  return from(first) && upTo(last);
}

function combined(statuses) {
  if (statuses.some(({ state }) => state === 'failure' || state === 'error')) return 'failure';
  // With no statuses at all GitHub says "pending" too.
  return statuses.length > 0 && statuses.every(({ state }) => state === 'success') ? 'success' : 'pending';
}

/** The text behind a log's redirect, which starts with a byte order mark as GitHub's does. */
export function logText(attempt) {
  const stamp = attempt.run_started_at.replace('Z', '.0000000Z');
  const lines = attempt.log.replace(/\n$/, '').split('\n');
  return `\uFEFF${lines.map((line) => `${stamp} ${line}\n`).join('')}`;
}

export function buildRoutes({ git, b, v, bv, logOrigin }) {
  const run = ({ params }) => found(b.runs.find(({ id }) => id === Number(params.run_id)));
  const job = ({ params }) => found(b.attempts().find(({ jobId }) => jobId === Number(params.job_id)));

  function rerun(attempt, kind) {
    if (!b.runs.includes(attempt)) throw new Refusal(403, 'Only jobs from the current attempt can be re-run');
    if (attempt.status !== 'completed') throw new Refusal(403, 'This workflow is already running');
    if (kind === 'failed-jobs' && attempt.conclusion === 'success')
      throw new Refusal(403, 'This workflow run cannot be retried');
    b.rerun(attempt, kind);
    return created({});
  }

  function listRuns(request, runs) {
    const { branch, event, head_sha, status, check_suite_id, created: range } = request.query;
    const list = runs
      .filter((each) => matches(branch, each.branch) && matches(event, each.event) && matches(head_sha, each.sha))
      .filter((each) => matches(status, each.status) || status === each.conclusion)
      .filter((each) => matches(check_suite_id, String(each.suiteId)))
      .filter((each) => !range || within(range, each.created_at));
    const view = (each) => ({
      ...bv.run(each),
      ...(request.query.exclude_pull_requests === 'true' && { pull_requests: [] }),
    });
    return page(request, sorted(list, 'created', 'desc'), view, 'workflow_runs');
  }

  return {
    'GET /commits/{ref}/check-runs': (request) => {
      const { query, params } = request;
      const sha = git.sha(params.ref);
      if (!sha) throw new Refusal(422, `No commit found for SHA: ${params.ref}`);
      const all = b.attempts().filter((each) => each.sha === sha && matches(query.check_name, each.job));
      // The default filter hides only a run's earlier attempts. Another run of the workflow is another check suite.
      const shown = query.filter === 'all' ? all : latest(all, 'suiteId');
      const list = shown.filter((each) => matches(query.status, each.status));
      return page(request, list.reverse(), bv.checkRun, 'check_runs');
    },

    'GET /commits/{ref}/status': (request) => {
      const sha = found(git.sha(request.params.ref));
      const all = b.statuses.filter((status) => status.sha === sha);
      const list = latest(all, 'context');
      const reply = page(request, list, (status) => ({ ...status, url: `${v.home}/statuses/${sha}` }), 'statuses');
      const links = { commit_url: `${v.home}/commits/${sha}`, url: `${v.home}/commits/${sha}/status` };
      return { ...reply, body: { ...reply.body, ...links, sha, state: combined(list), repository: v.repository() } };
    },

    'GET /actions/runs': (request) => listRuns(request, b.runs),

    'GET /actions/workflows': (request) =>
      page(
        request,
        latest(b.runs, 'workflow'),
        (each) => bv.workflow(each, b.workflowStates[each.workflow]),
        'workflows',
      ),

    'GET /actions/workflows/{workflow_id}/runs': (request) =>
      listRuns(
        request,
        b.runs.filter((each) => idOf(each.workflow) === Number(request.params.workflow_id)),
      ),

    'GET /actions/runs/{run_id}': (request) => ok(bv.run(run(request))),

    'GET /actions/runs/{run_id}/jobs': (request) => {
      const current = run(request);
      const list = request.query.filter === 'all' ? b.attempts().filter(({ id }) => id === current.id) : [current];
      return page(request, list.filter(hasJob), bv.job, 'jobs');
    },

    'GET /actions/jobs/{job_id}/logs': (request) => {
      const { status, jobId } = job(request);
      found(status === 'completed');
      return { status: 302, headers: { location: `${logOrigin}/logs/${jobId}` } };
    },

    'POST /actions/jobs/{job_id}/rerun': (request) => rerun(job(request), 'job'),
    'POST /actions/runs/{run_id}/rerun-failed-jobs': (request) => rerun(run(request), 'failed-jobs'),

    'GET /deployments': (request) => {
      const wanted = (each) => ['sha', 'ref', 'environment'].every((key) => matches(request.query[key], each[key]));
      return page(request, sorted(b.deployments.filter(wanted), 'created', 'desc'), bv.deployment);
    },

    'GET /deployments/{deployment_id}/statuses': (request) => {
      const deployment = found(b.deployments.find(({ id }) => id === Number(request.params.deployment_id)));
      return page(request, deployment.state ? [deployment] : [], bv.deploymentStatus);
    },
  };
}
