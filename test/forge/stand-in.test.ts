import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { loopProject } from '../support/loops.ts';
import { until } from '../support/project.ts';

async function setUp() {
  const p = loopProject();
  const gh = await github(p);
  const call = async (method, path, body = undefined, headers = {}) => {
    const response = await fetch(`${p.env.GITHUB_API_URL}/repos/acme/widgets${path}`, {
      method,
      body: JSON.stringify(body),
      redirect: 'manual',
      headers: { authorization: `token ${p.env.GITHUB_TOKEN}`, ...headers },
    });
    const text = await response.text();
    return { status: response.status, headers: Object.fromEntries(response.headers), body: text && JSON.parse(text) };
  };
  const ok = async (method, path, body = undefined) => {
    const reply = await call(method, path, body);
    expect(reply.status, reply.body.message).toBeLessThan(300);
    return reply.body;
  };
  const status = async (...args) => (await call(...args)).status;
  return { p, gh, call, ok, status, get: (path) => ok('GET', path) };
}

test('serves the repository, which git reaches too', async () => {
  const { p, gh, get, status } = await setUp();
  const sha = gh.commit('a/b', { 'new.txt': 'x', 'README.md': null });
  gh.tag('v1');
  p.git('fetch', '-q', '--tags', 'origin');
  expect(p.git('diff', '--name-status', 'v1', 'origin/a/b')).toBe('D\tREADME.md\nA\tnew.txt');
  expect(await get('')).toMatchObject({ full_name: 'acme/widgets', default_branch: 'main' });
  expect(await get('/branches')).toMatchObject([{ name: 'a/b' }, { name: 'main' }]);
  expect(await get('/branches/a%2Fb')).toMatchObject({ commit: { sha } });
  expect(await get('/collaborators/reader/permission')).toMatchObject({ permission: 'read' });
  expect(await get('/labels')).toHaveLength(6);
  expect(await get('/releases')).toEqual([]);
  expect(await status('GET', '', undefined, { authorization: 'token wrong' })).toBe(401);
  expect(gh.delivery('issues', 'opened', { issue: { number: 7 } })).toMatchObject({
    repository: { full_name: 'acme/widgets', name: 'widgets', owner: { login: 'acme' } },
    issue: { number: 7, state: 'open' },
  });
});

test('keeps issues, in pages and with ETags', async () => {
  const { gh, get, ok, call, status } = await setUp();
  const old = gh.issue({ title: 'Old', updated_at: '2020-01-01T00:00:00Z' });
  await ok('POST', '/issues', { title: 'New', labels: ['Bug'] });
  gh.pull();
  expect(await get('/issues?since=2021-01-01T00:00:00Z')).toMatchObject([{ pull_request: {} }, { title: 'New' }]);
  expect(await get('/issues?labels=bug')).toMatchObject([{ number: 2 }]);
  expect((await call('GET', '/issues?per_page=2')).headers.link).toMatch(/page=2>; rel="next"/);
  const { headers, body } = await call('GET', '/issues/1');
  expect(body).toMatchObject({ author_association: 'NONE', html_url: 'https://github.com/acme/widgets/issues/1' });
  const again = await call('GET', '/issues/1', undefined, { 'if-none-match': headers.etag });
  expect(again).toMatchObject({ status: 304, headers: { 'x-ratelimit-used': headers['x-ratelimit-used'] } });

  const { id } = await ok('POST', '/issues/1/comments', { body: 'One' });
  expect(await status('GET', '/issues/1', undefined, { 'if-none-match': headers.etag })).toBe(200);
  await ok('PATCH', `/issues/comments/${id}`, { body: 'Two' });
  gh.comment(2, { user: 'helper[bot]', body: 'Three' });
  expect(await get('/issues/1/comments')).toMatchObject([{ body: 'Two', user: { login: 'maintainer' } }]);
  expect(await get('/issues/comments?sort=updated&direction=desc')).toMatchObject([{ user: { type: 'Bot' } }, { id }]);
  await ok('POST', '/issues/1/labels', { labels: ['question'] });
  await ok('POST', '/issues/1/assignees', { assignees: ['reader', 'colleague'] });
  await ok('PATCH', '/issues/1', { state: 'closed', state_reason: 'not_planned' });
  expect(old).toMatchObject({ labels: ['question'], assignees: ['colleague'], state_reason: 'not_planned' });
  expect(old.updated_at).not.toMatch(/^2020/);
});

test('reads pull requests from git, and merges them', async () => {
  const { p, gh, get, ok, status } = await setUp();
  const fork = gh.pull({ fork: true, user: 'outsider', files: { 'README.md': 'theirs\n' } });
  const issue = gh.issue();
  const opening = { title: 'Mine', head: 'mine', base: 'main', body: 'Fixes #2' };
  expect(await status('POST', '/pulls', opening)).toBe(422);
  gh.commit('mine', { 'README.md': 'mine\n' });
  const { head } = await ok('POST', '/pulls', opening);
  expect(await status('POST', '/pulls', opening)).toBe(422);
  p.git('pull', '-q', 'origin', 'mine');
  p.commit({ 'more.txt': 'more\n' });
  p.git('push', '-q', 'origin', 'HEAD:mine');
  const sha = p.tip('refs/pull/3/head');
  expect(await get('/pulls?head=acme:mine')).toMatchObject([{ head: { sha: p.git('rev-parse', 'HEAD') } }]);
  expect((await get('/pulls'))[0]).not.toHaveProperty('mergeable');
  expect(await get('/pulls/3/files')).toMatchObject([{ filename: 'README.md', changes: 2 }, { status: 'added' }]);

  gh.review(3, { state: 'CHANGES_REQUESTED' });
  gh.reviewComment(3, { line: 4 });
  gh.reviewComment(1, { outdated: true });
  expect(await get('/pulls/3/reviews')).toMatchObject([{ state: 'CHANGES_REQUESTED' }, { state: 'COMMENTED' }]);
  expect(await get('/pulls/3/comments')).toMatchObject([{ line: 4 }]);
  expect((await get('/pulls/comments'))[1]).not.toHaveProperty('line');

  gh.commit('main', { 'other.txt': 'other\n' });
  gh.strict = true;
  expect(await get('/pulls/3')).toMatchObject({ mergeable: true, mergeable_state: 'behind' });
  gh.strict = false;
  expect(await status('PUT', '/pulls/3/merge', { sha: head.sha })).toBe(409);
  await ok('PUT', '/pulls/3/merge', { sha });
  expect([p.tip('main^2'), issue.state]).toEqual([sha, 'closed']);
  expect(await get('/pulls/3')).toMatchObject({ merged: true, merge_commit_sha: p.tip('main'), changed_files: 2 });
  expect(await get('/pulls/1')).toMatchObject({ mergeable_state: 'dirty', head: { repo: { fork: true } } });
  expect(await status('PUT', '/pulls/1/merge')).toBe(405);
  fork.mergeable = null;
  expect(await get('/pulls/1')).toMatchObject({ mergeable: null, mergeable_state: 'unknown' });

  gh.pull({ branch: 'gone' });
  p.git('push', '-q', 'origin', ':gone');
  expect(await get('/pulls/4')).toMatchObject({ state: 'closed', merged: false });
});

test('serves runs, checks, statuses and deployments', async () => {
  const { gh, get, ok, call, status } = await setUp();
  const run = gh.run({ log: 'one\ntwo\n' });
  gh.run({ pull: gh.pull().number, conclusion: null });
  expect(await get('/actions/runs')).toMatchObject({ workflow_runs: [{ pull_requests: [{ number: 1 }] }, {}] });
  expect(await get('/actions/runs?status=failure&created=>=2020-01-01')).toMatchObject({ total_count: 1 });
  expect((await get(`/actions/runs/${run.id}/jobs`)).jobs).toMatchObject([{ steps: [{ conclusion: 'failure' }] }]);
  const { location } = (await call('GET', `/actions/jobs/${run.jobId}/logs`)).headers;
  expect(await (await fetch(location)).text()).toMatch(/^\S+Z one\n\S+Z two\n$/);

  await ok('POST', `/actions/jobs/${run.jobId}/rerun`);
  expect(await status('POST', `/actions/runs/${run.id}/rerun-failed-jobs`)).toBe(403);
  gh.finish(run, 'failure');
  await ok('POST', `/actions/runs/${run.id}/rerun-failed-jobs`);
  expect(gh.reruns).toMatchObject([{ kind: 'job' }, { kind: 'failed-jobs' }]);
  expect(await get(`/actions/runs/${run.id}`)).toMatchObject({ run_attempt: 3, status: 'queued' });
  expect((await get('/commits/main/check-runs')).check_runs).toMatchObject([{ id: run.jobId, conclusion: null }]);

  expect(await get('/commits/main/status')).toMatchObject({ state: 'pending', total_count: 0 });
  gh.status(run.sha, { context: 'lint', state: 'error' });
  expect(await get('/commits/main/status')).toMatchObject({ state: 'failure', statuses: [{ context: 'lint' }] });
  const { id } = gh.deployment();
  expect(await get('/deployments?environment=production')).toMatchObject([{ id, sha: run.sha }]);
  expect(await get(`/deployments/${id}/statuses`)).toMatchObject([{ state: 'success' }]);
});

test('fails, hangs and limits on demand', async () => {
  const { gh, call, status } = await setUp();
  const post = () => status('POST', '/issues', { title: 'A' });
  gh.fail({ method: 'POST', path: /issues$/, status: 502 });
  gh.fail({ method: 'POST', path: /issues$/, status: 503, after: true });
  expect([await post(), gh.issues.length, await post(), gh.issues.length]).toEqual([502, 0, 503, 1]);
  gh.hang({ method: 'POST', path: /issues$/ });
  post().catch(() => {});
  await until(() => gh.issues.length === 2, 'the write');
  expect(gh.writes().map((write) => write.status)).toEqual([502, 503, null]);
  gh.secondaryLimit({ times: 1, retryAfterSeconds: 7 });
  expect(await call('GET', '')).toMatchObject({ status: 403, headers: { 'retry-after': '7' } });
  gh.rateLimit({ remaining: 1, resetInSeconds: 60 });
  expect([await post(), await post()]).toEqual([201, 403]);
  gh.rateLimit({ remaining: 0, resetInSeconds: 1 });
  await until(async () => (await post()) === 201, 'the reset');
});

test('reports what breaks the description', async () => {
  const { gh, status } = await setUp();
  gh.issue({ title: 42 });
  expect(await status('POST', '/pulls', { head: 'main', titel: 'A' })).toBe(500);
  expect(await status('GET', '/issues?state=shut&colour=red')).toBe(500);
  expect(await status('GET', '/issues/one')).toBe(500);
  expect(await status('GET', '/issues/1')).toBe(500);
  expect(await status('GET', '/stargazers')).toBe(404);
  expect(gh.violations.splice(0).map((line) => line.split(': ')[1])).toEqual([
    "body must have required property 'base'; body/titel is not described",
    'query parameter state must be equal to one of the allowed values; query parameter colour is not described',
    'path parameter issue_number must be integer',
    'reply/title must be string',
    'the stand-in has no such route',
  ]);
});

test.fails('fails a test that leaves a violation behind', async () => {
  const { call } = await setUp();
  await call('POST', '/issues', {});
});
