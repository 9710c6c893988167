// One goal in a checkout whose origin is a fork.
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { openGitHub } from '../support/github/open.ts';
import { expectBadInput, QUICK, until } from '../support/project.ts';

async function started() {
  const { p, gh } = await openGitHub();
  const agent = p.agent('fix add mul neg');
  return { p, gh, agent, goal: (...flags) => p.json(['goal', '--agent', agent.spec, '--check', QUICK, ...flags]) };
}

test('with --upstream, the issue and the pull request are the upstream’s, and the branch is the fork’s', {
  tags: ['long'],
}, async () => {
  const { p, gh, goal } = await started();
  gh.workInFork();
  const issue = gh.issue({ title: 'Sums are wrong' });
  expectBadInput(await goal('--issue', '1'), 'of acme/widgets, add --upstream');
  const run = await goal('--issue', '1', '--open-pr', '--upstream');
  expect(run).toMatchObject({ outcome: 'met', pullRequest: { number: 2 } });
  expect(gh.pulls).toMatchObject([{ fork: true, base: 'main', branch: run.branch }]);
  expect(p.git('--git-dir', p.bare, 'branch', '--format=%(refname:short)')).toBe('main');
  gh.merge(2);
  expect(issue.state).toBe('closed');
});

test('a pull request to the upstream holds none of the fork’s own commits', { tags: ['long'] }, async () => {
  const { p, gh, agent, goal } = await started();
  expectBadInput(await goal('Fix it', '--open-pr', '--upstream'), 'acme/widgets is not one');
  expectBadInput(await goal('Fix it', '--upstream'), 'goes with --issue or --open-pr');
  gh.workInFork();
  p.commit({ 'mine.txt': 'only for my fork\n' });
  p.git('push', '-q', 'origin', 'main');
  expectBadInput(await goal('Fix it', '--open-pr', '--upstream'), 'other commits of your fork');
  expect(agent.calls()).toBe(0);
  const { id } = await goal('Fix it');
  expectBadInput(await p.json(['pr', id, '--upstream']), 'other commits of your fork');

  p.git('push', '-q', '--force', 'origin', 'main~:main');
  expect(await p.json(['pr', id, '--upstream'])).toMatchObject({ code: 0, pullRequest: { number: 1 } });
  expect(p.git('--git-dir', p.bare, 'diff', '--name-only', `main...${gh.pulls[0].sha}`)).not.toContain('mine.txt');
});

test('without --upstream, pawl stays in the fork and says so', { tags: ['long'] }, async () => {
  const { p, gh, goal } = await started();
  gh.settings.parentOwner = 'others';
  gh.issue({ title: 'Sums are wrong' });
  const { id, stderr } = await goal('--issue', '1');
  expect(stderr).toContain('of others/widgets, add --upstream');
  expectBadInput(await p.json(['pr', id, '--upstream']), 'is for an issue or a loop of origin');
  const { actions } = await p.json(['pr', id]);
  expect(actions).toMatchObject([{ status: 'done', note: expect.stringContaining('pawl uses acme/widgets itself') }]);
  expect(gh.pulls).toMatchObject([{ fork: false }]);
});

test('the API opens a pull request in the upstream', async () => {
  const { p, gh, goal } = await started();
  gh.workInFork();
  const { id } = await goal('Fix it');
  const server = await served(p);
  expect((await server.post(`runs/${id}/pr`, { upstream: true })).status).toBe(202);
  await until(() => gh.pulls.length > 0, 'the pull request');
  expect([gh.pulls[0].fork, (await server.ended(id)).outcome]).toEqual([true, 'met']);
});

test('pawl pr fetches its branch once', async () => {
  const { p, gh, goal } = await started();
  gh.workInFork();
  p.commit({ 'mine.txt': 'only for my fork\n' });
  p.git('push', '-q', 'origin', 'main');
  const { id } = await goal('Fix it');
  p.git('config', 'remote.origin.uploadpack', `echo x >> '${p.notes}/fetches'; git upload-pack`);
  expectBadInput(await p.json(['pr', id, '--upstream']), 'other commits of your fork');
  expect(p.note('fetches')).toBe('x\n');
});
