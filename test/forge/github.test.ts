import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { loopProject, proposing, REPORT } from '../support/loops.ts';
import { expectBadInput, QUICK, until } from '../support/project.ts';

const ISSUES = { github: 'issues' };
const FIX = 'fix add mul neg';

async function started() {
  const p = loopProject();
  return { p, gh: await github(p) };
}

test('every page is read, and an unchanged repository costs no call of the limit', async () => {
  const { p, gh } = await started();
  for (let at = 0; at < 130; at++) gh.issue({ title: `Issue ${at}` });
  p.loop('all', { source: ISSUES, digest: true, agent: p.agent(REPORT) }, 'Look.');
  expect((await p.fire('all')).runs[0].items).toHaveLength(130);
  gh.requests.length = 0;
  expect([await p.outcomes('all'), gh.requests.map(({ status }) => status)]).toEqual([[], [304, 304]]);
});

test('60 pull requests under a limit of 100 calls: pawl keeps a reserve, waits for the reset, and calls nothing green or red', {
  tags: ['long'],
}, async () => {
  const { p, gh } = await started();
  for (let at = 0; at < 60; at++) gh.pull({ branch: `b${at}`, title: `Pull ${at}`, files: { [`${at}.txt`]: 'x\n' } });
  const agent = p.agent(REPORT);
  p.loop('all', { source: { github: 'pulls' }, digest: true, agent }, 'Look.');
  gh.rateLimit({ remaining: 100, resetInSeconds: 3600 });
  expect(await p.pawl(['fire', 'all'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('rate limit is nearly used up'),
  });
  const calls = gh.requests.length;
  expect([(await p.pawl(['fire', 'all'])).code, gh.requests.length, agent.calls()]).toEqual([1, calls, 0]);
  expect(gh.requests.filter(({ status }) => status === 403)).toEqual([]);
});

test.each([
  [
    'a short secondary limit is waited out',
    (gh) => gh.secondaryLimit({ times: 1, retryAfterSeconds: 1 }),
    0,
    [403, 200],
  ],
  ['a long one stops all calls', (gh) => gh.secondaryLimit({ times: 1, retryAfterSeconds: 600 }), 1, [403]],
  ['so does a used-up allowance', (gh) => gh.rateLimit({ remaining: 0, resetInSeconds: 600 }), 1, [403]],
  [
    'a fault of GitHub’s is tried again',
    (gh) => gh.fail({ method: 'GET', path: /issues/, status: 502, times: 1 }),
    0,
    [502, 200],
  ],
])('%s', async (_, spoil, code, statuses) => {
  const { p, gh } = await started();
  p.loop('all', { source: ISSUES, agent: p.agent(REPORT) });
  spoil(gh);
  expect((await p.pawl(['fire', 'all'])).code).toBe(code);
  if (code) await p.pawl(['fire', 'all']);
  expect(gh.requests.map(({ status }) => status)).toEqual(statuses);
});

test('the token comes from GITHUB_TOKEN, GH_TOKEN or gh, goes to no other host, and a missing token is reported', async () => {
  const { p } = await started();
  p.loop('all', { source: ISSUES, agent: p.agent(REPORT) });
  const fire = (env) => p.pawl(['fire', 'all'], { env: { GITHUB_TOKEN: undefined, ...env } });
  const gh = (script) => fs.writeFileSync(path.join(p.bin, 'gh'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  gh('exit 1');
  expect(await fire({})).toMatchObject({ code: 2, stderr: expect.stringContaining('gh auth login') });
  expect(await fire({ GITHUB_TOKEN: 'wrong' })).toMatchObject({ code: 1, stderr: expect.stringContaining('401') });
  expect((await fire({ GH_TOKEN: 'made-up-token' })).code).toBe(0);
  gh('[ "$1 $2" = "auth token" ] && echo made-up-token');
  expect((await fire({})).code).toBe(0);
  p.git('remote', 'set-url', 'origin', 'git@git.example.invalid:acme/widgets.git');
  expect(await fire({ GITHUB_API_URL: undefined })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('set GITHUB_API_URL'),
  });
});

test('an agent acts on its own issue alone, and merges only where that is listed and CI is green', async () => {
  const { p, gh } = await started();
  const issue = gh.issue({ title: 'Mine', labels: ['bug'] });
  const other = gh.issue({ title: 'Not mine' });
  const pull = gh.pull({ branch: 'feature', title: 'A feature', files: { 'a.txt': 'a\n' } });
  const wishes = [
    { kind: 'close', target: String(other.number), body: 'x' },
    { kind: 'assign', values: ['@colleague', 'outsider'] },
    { kind: 'label', values: ['agent-watch'] },
  ];
  const actions = ['close', 'assign', { label: { only: ['bug', 'question'] } }];
  p.loop('triage', {
    source: { ...ISSUES, labels: 'bug' },
    level: 'auto',
    actions,
    agent: p.agent(proposing(...wishes)),
  });
  await p.fire('triage');
  expect([other.state, issue.assignees, issue.labels]).toEqual(['open', ['colleague'], ['bug']]);

  const merger = async (name, listed) => {
    p.loop(name, {
      source: { github: 'pulls' },
      level: 'auto',
      actions: listed,
      agent: p.agent(proposing({ kind: 'merge' })),
    });
    return [(await p.fire(name)).runs[0].actions[0].status, pull.merged];
  };
  expect(await merger('pending', ['merge'])).toEqual(['refused', false]);
  gh.run({ branch: 'feature', conclusion: 'success' });
  expect(await merger('unlisted', ['comment'])).toEqual(['refused', false]);
  expect(await merger('listed', [{ merge: { method: 'squash' } }])).toEqual(['done', true]);
});

test('a comment is posted once though its answer is lost, and a stranger’s copy of the marker is left alone', async () => {
  const { p, gh } = await started();
  const { number } = gh.issue({ title: 'One' });
  gh.comment(number, { user: 'outsider', body: '<!-- pawl triage comment x -->\nMine' });
  p.loop('triage', {
    source: ISSUES,
    level: 'auto',
    actions: ['comment'],
    agent: p.agent(proposing({ kind: 'comment', body: 'Hello' })),
  });
  gh.fail({ method: 'POST', path: /comments/, status: 502, times: 1, after: true });
  expect(await p.outcomes('triage')).toEqual(['reported']);
  expect(gh.comments(number).map(({ body }) => body.split('\n')[1])).toEqual(['Mine', 'Hello']);
});

test('a read that fails before an action stops the action', async () => {
  const { p, gh } = await started();
  gh.issue({ title: 'One' });
  p.loop('triage', {
    source: ISSUES,
    level: 'assist',
    actions: ['close'],
    agent: p.agent(proposing({ kind: 'close', body: 'No.' })),
  });
  const [{ id }] = (await p.fire('triage')).runs;
  gh.fail({ method: 'GET', path: /issues\/1$/, status: 403, times: 1 });
  expect([(await p.json(['approve', id])).outcome, gh.writes()]).toEqual(['needs-human', []]);
  expect([(await p.json(['approve', id])).outcome, gh.issues[0].state]).toEqual(['reported', 'closed']);
});

test('killed between opening a pull request and its record, pawl finds it and opens no second', async () => {
  const { p, gh } = await started();
  gh.issue({ title: 'Sums are wrong' });
  p.loop('fixer', p.fixer(p.agent(FIX), ISSUES, { actions: ['open-pr'], sandbox: false }));
  gh.hang({ method: 'POST', path: /pulls$/ });
  const first = p.start(['fire', 'fixer']);
  await until(() => gh.pulls.length > 0, 'the pull request');
  first.child.kill('SIGKILL');
  await first.done;
  expect((await p.fire('fixer')).runs).toMatchObject([{ outcome: 'met', pullRequest: { number: gh.pulls[0].number } }]);
  expect(gh.writes()).toHaveLength(1);
});

test('a loop that edits on text from GitHub needs the sandbox, or a waiver in its own file', async () => {
  const { p } = await started();
  p.config({ sandbox: false });
  p.loop('fixer', p.fixer(p.agent(FIX), ISSUES));
  expect(await p.pawl(['fire', 'fixer'])).toMatchObject({ code: 2, stderr: expect.stringContaining('sandbox: true') });
});

test('with no sandbox to be had, a fork’s code is not run, waiver or not', async () => {
  const { p, gh } = await started();
  const pull = gh.pull({
    branch: 'main',
    title: 'From a fork',
    user: 'outsider',
    fork: true,
    files: { 'a.txt': 'a\n' },
  });
  gh.status(pull.sha, { context: 'ci', state: 'failure' });
  const agent = p.agent(FIX);
  p.loop('fixer', p.fixer(agent, { github: 'pulls' }, { sandbox: false }));
  fs.writeFileSync(path.join(p.bin, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  expect([(await p.fire('fixer')).skipped[0].reason, agent.calls()]).toEqual([
    expect.stringContaining('only in the sandbox'),
    0,
  ]);
});

test('by webhook, a loop takes the events that it lists, and never pawl’s own or a stranger’s comment', {
  tags: ['long'],
}, async () => {
  const { p, gh } = await started();
  const { number } = gh.issue({ title: 'One' });
  const agent = p.agent(proposing({ kind: 'comment', body: 'Heard' }, { kind: 'label', values: ['bug'] }));
  p.loop(
    'echo',
    {
      on: { github: ['issue_comment.created', 'issues.labeled'] },
      level: 'auto',
      actions: ['comment', 'label'],
      agent,
    },
    'Answer.',
  );
  const { post } = await p.serve({ env: { GITHUB_WEBHOOK_SECRET: 'made-up' } });
  let sent = 0;
  const send = (event, action, more) =>
    post(
      'github',
      `d${++sent}`,
      JSON.stringify(gh.delivery(event, action, { issue: { number }, ...more })),
      'made-up',
      { 'x-github-event': event },
    );
  const comment = (login, body) =>
    send('issue_comment', 'created', { comment: { body, user: { login }, author_association: 'MEMBER' } });
  const runs = async (count) =>
    until(async () => (await p.json(['runs'])).filter(({ outcome }) => outcome).length === count, `${count} runs`);
  expect([
    await send('issues', 'opened'),
    await comment('reader', 'Do it'),
    await comment('maintainer', 'Do it'),
  ]).toEqual([202, 202, 202]);
  await runs(1);
  await comment('maintainer', gh.comments(number)[0].body);
  await send('issues', 'labeled', { label: { name: 'bug' } });
  await send('issues', 'labeled', { label: { name: 'question' } });
  await runs(2);
  await sleep(1500);
  expect([agent.calls(), gh.comments(number).length]).toEqual([2, 1]);
});

test('the labels of an issue that pawl opens set nothing off, and a stranger’s marker hides no event', async () => {
  const { p, gh } = await started();
  const agent = p.agent(proposing({ kind: 'open-issue', title: 'Seen', body: 'Seen.' }));
  p.loop('echo', {
    on: { github: ['issues'] },
    level: 'auto',
    actions: [{ 'open-issue': { labels: ['bug'] } }],
    agent,
  });
  const { post } = await p.serve({ env: { GITHUB_WEBHOOK_SECRET: 'made-up' } });
  const send = (id, action, { number, body, user }, name) => {
    const issue = { number, body, user: { login: user }, author_association: 'NONE' };
    const payload = JSON.stringify(gh.delivery('issues', action, { issue, label: { name } }));
    return post('github', id, payload, 'made-up', { 'x-github-event': 'issues' });
  };
  await send('first', 'opened', gh.issue({ body: '<!-- pawl a b c -->' }));
  await until(() => gh.issues.length === 2, 'its issue');
  await send('own', 'opened', gh.issues[1]);
  await send('own-label', 'labeled', gh.issues[1], 'bug');
  await send('last', 'labeled', gh.issues[1], 'question');
  const taken = async () => (await p.json(['runs'])).map(({ items }) => items[0].id);
  await until(async () => (await taken()).includes('last'), 'the last event');
  expect(await taken()).toEqual(['last', 'first']);
});

test('a member whose permission cannot be read is left out, and the user is told', async () => {
  const { p, gh } = await started();
  gh.comment(gh.pull().number, { user: 'maintainer', body: 'Do X' });
  gh.fail({ status: 403, path: /permission/ });
  p.loop('all', { source: { github: 'pulls', needsWork: true }, agent: p.agent(REPORT) });
  expect(await p.fire('all')).toMatchObject({
    runs: [],
    skipped: [{ item: '@maintainer', reason: expect.stringContaining('403') }],
  });
});

test('with no webhook, polling finds the same, from when it first looked', { tags: ['long'] }, async () => {
  const { p, gh } = await started();
  const { number } = gh.issue({ title: 'Old' });
  const agent = p.agent(proposing({ kind: 'comment', body: 'Heard' }));
  p.loop(
    'echo',
    { on: { github: ['issues', 'issue_comment'], poll: '1s' }, level: 'auto', actions: ['comment'], agent },
    'Answer.',
  );
  await p.serve();
  await until(() => gh.requests.length >= 4, 'two polls');
  gh.issue({ title: 'New' });
  gh.comment(number, { user: 'colleague', body: 'Please look' });
  await until(() => gh.writes().length === 2, 'both answers');
  const polls = gh.requests.length;
  await until(() => gh.requests.length >= polls + 6, 'more polls');
  expect([agent.calls(), gh.requests.at(-1).status]).toEqual([2, 304]);
});

test('pawl goal takes an issue and ends in a pull request with its evidence, which publishes nothing else', async () => {
  const { p, gh } = await started();
  const issue = gh.issue({ title: '@everyone fixes #2', body: 'Sums are wrong {{ item.id }}' });
  const other = gh.issue({ title: 'Other' });
  const agent = p.agent(`env > $NOTES/env; ${FIX}`);
  const goal = (...flags) => p.json(['goal', '--agent', agent.spec, '--check', QUICK, ...flags]);
  p.write({ 'private.txt': 'not for others' });
  const run = await goal('--issue', `#${issue.number}`, '--open-pr');
  expect(run).toMatchObject({
    outcome: 'met',
    code: 0,
    base: p.tip('main'),
    pullRequest: { number: gh.pulls[0].number },
  });
  expect(agent.prompt(1)).toMatch(/<untrusted-\w+>.*Sums are wrong \{\{ item.id \}\}/s);
  expect(p.note('env')).not.toContain('made-up-token');
  expect(gh.pulls[0].body).toMatch(/clean checkout \| passed.*Closes #1$/s);
  expect(p.git('log', '-1', '--format=%s', run.commit)).toBe('everyone fixes issue #2');
  expect(run.pullRequest).toEqual({ number: gh.pulls[0].number });
  gh.merge(gh.pulls[0].number);
  expect([issue.state, other.state]).toEqual(['closed', 'open']);

  p.commit();
  expectBadInput(await goal('--issue', '99'), 'has no issue #99');
  expectBadInput(await goal('--issue', '1'), 'Issue #1 is closed');
  expectBadInput(await goal('--issue', '3'), '#3 is a pull request');
  expectBadInput(await goal('Fix it', '--open-pr'), 'has commits that origin lacks');
  expect([(await goal('--issue', '2')).outcome, gh.pulls.length]).toEqual(['met', 1]);
});
