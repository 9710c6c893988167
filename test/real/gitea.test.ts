// pawl's commands and loops on the real Gitea. forge-contract.test.ts has the single operations.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loopProject, REPORT } from '../support/loops.ts';
import { expectBadInput, expectOutcome, fixed, QUICK, until } from '../support/project.ts';
import { gitea, startGitea } from './support/gitea.ts';

const GREEN = fixed('add', 'mul', 'neg');
const BROKEN = { 'src/mul.js': 'module.exports = () => 777;\n' };
const RED = { state: 'failure', description: 'not ok 2 - mul works' };

let server: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  server = await startGitea();
}, 120_000);
afterAll(() => server?.close());

async function started(files = {}) {
  const p = loopProject(files);
  return { p, host: await gitea(server, p) };
}

test('a goal takes an issue and ends in a pull request, which can be checked, and whose merge closes the issue', async () => {
  const { p, host } = await started();
  await host.issue({ title: 'The sums are wrong', body: 'All give 777.' });
  const agent = p.agent('fix add mul neg; printenv GITEA_TOKEN > $NOTES/token');
  const args = ['goal', '--issue', '1', '--open-pr', '--check', QUICK, '--agent', agent.spec];
  expectBadInput(await p.pawl(args, { env: { GITEA_TOKEN: '' } }), 'set GITEA_TOKEN');
  expectBadInput(await p.pawl(args, { env: { GITEA_URL: 'https://elsewhere.invalid' } }), 'set GITEA_URL');
  const run = await p.json(args);
  expectOutcome(run, 'met');
  expect([run.pullRequest.number, agent.prompt(1), p.note('token')]).toEqual([
    2,
    expect.stringContaining('All give 777.'),
    '',
  ]);
  expectOutcome(await p.json(['check', '--pr', '2', '--check', QUICK]), 'met');
  await until(
    () =>
      host.merge(2).then(
        () => true,
        () => false,
      ),
    'the merge',
  );
  await until(async () => (await host.api('root', 'GET', '/issues/1')).state === 'closed', 'the issue to close');
});

test('ci-sweeper reads statuses, opens one pull request for a red streak, and is told what Gitea lacks', async () => {
  const { p, host } = await started(GREEN);
  await host.status(p.git('rev-parse', 'main'), { state: 'success' });
  await host.status(await host.commit('main', BROKEN), RED);
  const agent = p.agent('fix mul');
  await p.init('ci-sweeper', agent);
  p.raise('ci-sweeper');
  const fired = await p.fire('ci-sweeper');
  expect(fired.runs).toMatchObject([{ outcome: 'met', pullRequest: { number: 1 } }]);
  for (const said of [fired.stderr, (await p.status('ci-sweeper')).reason])
    expect(said).toContain('no way to perform rerun');
  await host.status(await host.commit('main', { more: 'x' }), RED);
  expect([await p.outcomes('ci-sweeper'), agent.calls()]).toEqual([[], 1]);
});

test('pr-babysitter fixes a red pull request, and rebases only one that really conflicts', async () => {
  const { p, host } = await started(GREEN);
  const labels = ['agent-watch'];
  const red = await host.pull({ branch: 'red', files: BROKEN, labels });
  await host.status(red.sha, RED);
  await host.pull({ branch: 'conflicts', files: { 'README.md': 'theirs\n' }, labels });
  const behind = await host.pull({ branch: 'behind', labels });
  const main = await host.commit('main', { 'README.md': 'ours\n' });
  await until(async () => !(await host.api('root', 'GET', '/pulls/2')).mergeable, 'the conflict');
  await p.init('pr-babysitter', p.agent("fix mul; ! grep -q '^<<<' README.md || echo both > README.md"));
  p.raise('pr-babysitter');
  expect(await p.outcomes('pr-babysitter')).toEqual(['met', 'met']);
  p.git('fetch', '-q');
  expect(p.git('rev-parse', 'origin/red^', 'origin/behind').split('\n')).toEqual([red.sha, behind.sha]);
  expect([p.at('origin/conflicts', 'README.md'), p.git('merge-base', 'origin/conflicts', main)]).toEqual([
    'both',
    main,
  ]);
  expect(await host.api('root', 'GET', '/issues/1/comments')).toHaveLength(1);
});

test('Gitea’s own deliveries fire loops under GitHub’s names, and pawl’s own label and comment do not', async () => {
  const { p, host } = await started(GREEN);
  const actions = [
    { kind: 'label', values: ['bug'] },
    { kind: 'comment', body: 'Seen.' },
  ];
  const agent = p.agent(`answer '${JSON.stringify({ report: 'Seen.', actions })}'`);
  const events = ['issues.opened', 'issues.labeled', 'issue_comment'];
  p.loop('issues', {
    on: { github: events },
    level: 'auto',
    actions: ['label', 'comment'],
    daily: { tokens: '1M' },
    agent,
  });
  const others = ['pull_request.synchronize', 'pull_request_review.submitted', 'workflow_run.completed'];
  p.loop('pulls', { on: { github: others }, agent: p.agent(REPORT) });
  const pull = await host.pull({ branch: 'topic' });
  const { url } = await p.serve({ env: { GITEA_WEBHOOK_SECRET: 'made-up' } });
  const config = { url: `${url}/hooks/gitea`, content_type: 'json', secret: 'made-up' };
  await host.api('root', 'POST', '/hooks', {
    type: 'gitea',
    active: true,
    config,
    events: ['issues', 'issue_comment', 'pull_request', 'status'],
  });
  const titles = async (loop) =>
    (await p.json(['runs', '--loop', loop])).filter(({ outcome }) => outcome).map(({ items }) => items[0].title);

  await host.issue({ title: 'Crash' });
  await until(async () => (await titles('issues')).length > 0, 'the issue’s run');
  await host.review(pull.number, { user: 'maintainer', state: 'APPROVED', body: 'Fine' });
  await host.status(pull.sha, { state: 'pending' });
  await host.status(pull.sha, RED);
  await host.commit('topic', { more: 'x' });
  await until(async () => (await titles('pulls')).length >= 3, 'the pull request’s runs');
  expect((await titles('pulls')).sort()).toEqual([
    'pull_request.synchronize on #1: topic',
    'pull_request_review.submitted on #1: topic',
    'workflow_run.completed',
  ]);
  expect(await host.api('root', 'GET', '/issues/2')).toMatchObject({ comments: 1, labels: [{ name: 'bug' }] });
  expect(await titles('issues')).toEqual(['issues.opened on #2: Crash']);
});

test('doctor names what a token lacks, and a fire says whose comments it could not judge', async () => {
  const { p, host } = await started();
  await host.comment((await host.issue({})).number, { user: 'maintainer' });
  p.loop('triage', { source: { github: 'issues' }, agent: p.agent(REPORT) });
  const doctor = async (token) => (await p.pawl(['doctor'], { env: { GITEA_TOKEN: token } })).stdout;
  expect(await doctor(await server.token('maintainer', ['read:repository']))).toContain('Give it read:issue');
  const token = await server.token('colleague');
  expect(await doctor(token)).toContain('must be an administrator');
  expect((await p.fire('triage', { env: { GITEA_TOKEN: token } })).skipped).toMatchObject([{ item: '@maintainer' }]);
});

test('a review counts from when it is submitted, and a second request for changes takes back nothing', async () => {
  const { p, host } = await started(GREEN);
  const { number } = await host.pull({ branch: 'topic' });
  const agent = p.agent(REPORT);
  p.loop('pulls', { source: { github: 'pulls', needsWork: true }, agent });
  await host.review(number, { user: 'maintainer', state: 'CHANGES_REQUESTED', body: 'First' });
  await host.review(number, { user: 'maintainer', state: 'CHANGES_REQUESTED', body: 'Second' });
  const begun = await host.api('root', 'POST', `/pulls/${number}/reviews`, { event: 'PENDING', body: 'Slow' });
  // Gitea's times are in whole seconds.
  await sleep(1100);
  await host.comment(number, { user: 'maintainer', body: 'Quick' });
  await p.fire('pulls');
  expect(agent.prompt(1)).toMatch(/First.*Second.*Quick/s);
  await sleep(1100);
  await host.api('root', 'POST', `/pulls/${number}/reviews/${begun.id}`, { event: 'REQUEST_CHANGES', body: 'Slow' });
  await p.fire('pulls');
  expect(agent.prompt(2)).toContain('root wrote:\nSlow');
});

test('a comment that a migration brought in steers no agent, and a cancelled job is no failure', async () => {
  const { p, host } = await started(GREEN);
  const { number } = await host.issue({});
  const old = await host.comment(number, { user: 'maintainer', body: 'Imported' });
  await host.comment(number, { user: 'maintainer', body: 'Written here' });
  // A migration keeps a comment's time, which the API cannot set.
  const script = 'import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute(sys.argv[2]); db.commit()';
  const update = `update comment set created_unix = 1600000000 where id = ${old.id}`;
  execFileSync('python3', ['-c', script, `${server.folder}/data/gitea.db`, update]);
  const status = (description) =>
    host.status(p.git('rev-parse', 'main'), { ...RED, context: 'CI / test (push)', description });
  await status('Has been cancelled');
  const agent = p.agent(REPORT);
  p.loop('issues', { source: { github: 'issues' }, agent });
  p.loop('ci', { source: { github: 'failed-runs', branch: 'main', workflows: 'CI' }, agent });
  await p.fire('issues');
  expect([agent.prompt(1).includes('Written here'), agent.prompt(1).includes('Imported')]).toEqual([true, false]);
  expect(await p.outcomes('ci')).toEqual([]);
  await status('Failing after 12s');
  expect(await p.outcomes('ci')).toEqual(['reported']);
});
