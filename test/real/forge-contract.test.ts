// What every `Forge` must do, on the stand-in for GitHub and on the real Gitea.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ciStateOf } from '../../src/core/forge/ci/status.ts';
import { ensureComment } from '../../src/forge/comments.ts';
import { listIssueItems } from '../../src/forge/items/issues.ts';
import { listPullItems } from '../../src/forge/items/pulls.ts';
import { chooseProvider } from '../../src/forge/registry.ts';
import { github } from '../support/github/index.ts';
import { loopProject } from '../support/loops.ts';
import { until } from '../support/project.ts';
import { gitea, startGitea } from './support/gitea.ts';

const DAY = 86_400_000;
const UTC = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
const numbers = (entries) => entries.map(({ number }) => number).sort((a, b) => a - b);

let server: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  server = await startGitea();
}, 120_000);
afterAll(() => server?.close());

describe.each(['GitHub', 'Gitea'])('%s', (name) => {
  async function started() {
    const p = loopProject();
    const host = name === 'Gitea' ? await gitea(server, p) : await github(p);
    const origin = p.git('config', 'remote.origin.url');
    const open = async (env = p.env) => {
      const kept = new Map();
      const cache = { get: async (key) => kept.get(key), set: async (key, value) => void kept.set(key, value) };
      return (await (await chooseProvider(env, async () => origin)).signIn(origin, env)).open({
        cache,
        mayUseReserve: true,
      });
    };
    return { p, host, open, forge: await open() };
  }

  test('it is chosen, knows who can write, and tells a missing thing from a bad token', async () => {
    const { p, forge, open } = await started();
    expect(forge.name).toBe(name);
    const logins = ['maintainer', 'colleague', 'reader', 'outsider'];
    expect(await Promise.all(logins.map((login) => forge.hasWriteAccess(login)))).toEqual([true, true, false, false]);
    await expect(forge.getIssue(99)).rejects.toMatchObject({ status: 404 });
    expect(await forge.checkNeeds(['read-issues', 'read-pulls'])).toMatchObject([
      { status: 'granted' },
      { status: 'granted' },
    ]);
    const wrong = await open({ ...p.env, GITHUB_TOKEN: 'wrong', GITEA_TOKEN: 'wrong' });
    await expect(wrong.checkAccess()).rejects.toThrow('The token is wrong');
  });

  test('issues are listed whole and without pull requests, and all of their labels must match', async () => {
    const { host, forge } = await started();
    for (let at = 0; at < 45; at++) await host.issue({ title: `Issue ${at}`, labels: at === 1 ? ['bug'] : [] });
    const both = await host.issue({ labels: ['bug', 'question'] });
    const pull = await host.pull({ branch: 'topic', labels: ['bug'] });
    await host.close(1);
    expect(await forge.listOpenIssues()).toHaveLength(45);
    expect(numbers(await forge.sampleOpenIssues(['Bug'], DAY))).toEqual([2, both.number]);
    expect(numbers(await forge.sampleOpenIssues(['bug', 'question']))).toEqual([both.number]);
    expect(await forge.sampleOpenIssues(['no-such-label'])).toEqual([]);
    expect(await forge.getLatestIssues(30)).toHaveLength(30);
    expect((await forge.getIssue(pull.number)).isPull).toBe(true);
  });

  test('an issue is opened, rewritten, labelled, assigned, closed and seen to be reopened', async () => {
    const { host, forge } = await started();
    const { number } = await forge.createIssue({ title: 'Größe', body: 'a', labels: ['bug'] });
    const target = { type: 'issue', number } as const;
    await forge.updateIssue(number, { body: 'b' });
    expect(await forge.listLabels()).toContain('question');
    await forge.addLabels(target, ['question']);
    await forge.addAssignees(target, ['colleague']);
    expect((await forge.addAssignees(target, ['outsider', 'maintainer'])).sort()).toEqual(['colleague', 'maintainer']);
    await forge.close(target);
    const closed = {
      title: 'Größe',
      body: 'b',
      labels: ['bug', 'question'],
      state: 'closed',
      author: { login: 'maintainer' },
    };
    expect([await forge.getIssue(number), await forge.wasReopened(target)]).toMatchObject([closed, false]);
    await host.reopen(number);
    expect(await forge.wasReopened(target)).toBe(true);
  });

  test('pawl’s comment is edited in place, and only people who can write steer an agent', async () => {
    const { host, forge } = await started();
    const { number } = await host.issue({});
    const target = { type: 'issue', number } as const;
    for (const user of ['outsider', 'reader', 'colleague']) await host.comment(number, { user, body: `From ${user}` });
    const [before] = await listIssueItems(forge, { kind: 'issues', labels: [] });
    for (const key of ['first', 'second']) await ensureComment(forge, target, { loop: 'l', topic: 't', key }, key);
    expect((await forge.listComments(target)).slice(3)).toMatchObject([
      { body: expect.stringMatching(/second$/), updatedAt: UTC },
    ]);
    expect(before.requests).toEqual(['colleague wrote:\nFrom colleague']);
    expect((await listIssueItems(forge, { kind: 'issues', labels: [] }))[0].revision).toBe(before.revision);
  });

  test('a pull request has its latest statuses, its reviews and its files', async () => {
    const { host, forge } = await started();
    const { number, sha } = await host.pull({ branch: 'topic' });
    const ci = async () => ciStateOf((await forge.readCi(sha)).statuses);
    expect(await ci()).toBe('pending');
    await host.status(sha, { context: 'lint', state: 'success' });
    await host.status(sha, { context: 'test', state: 'failure', description: 'mul works' });
    await host.review(number, { user: 'maintainer', state: 'CHANGES_REQUESTED', body: 'Rename it' });
    await host.reviewComment(number, { user: 'maintainer', body: 'Here', path: 'topic.txt', line: 1 });
    await host.reviewComment(number, { user: 'outsider', body: 'Delete it all', path: 'topic.txt', line: 1 });
    expect(await listPullItems(forge, { kind: 'pulls', labels: [], needsWork: true }, async () => [])).toMatchObject([
      {
        branch: 'topic',
        subject: { head: sha, base: 'main', red: true, asks: true, rebase: false, fork: false },
        failures: [{ name: 'test', excerpt: 'mul works' }],
        requests: ['maintainer wrote:\nRename it', 'maintainer, on topic.txt:1, wrote:\nHere'],
        data: { reviews: { maintainer: 'changes_requested' } },
      },
    ]);
    for (let at = 0; at < 25; at++) await host.status(sha, { context: 'test', state: at < 24 ? 'pending' : 'success' });
    expect([await ci(), await forge.listChangedFiles(number)]).toEqual(['green', ['topic.txt']]);
    await host.comment(number, { body: 'Plain' });
    const recent = (await forge.sampleComments(DAY)).map(({ kind, isOnPull, number: on }) => [kind, isOnPull, on]);
    expect(recent.sort()).toEqual([['comment', true, number], ...Array(2).fill(['review-comment', true, number])]);
  });

  test('a pull request is opened, found by its branch, and merged only at the commit that was seen', async () => {
    const { host, forge } = await started();
    await host.pull({ branch: 'topic', fork: true });
    expect([(await forge.getPull(1)).isFromFork, await forge.findPullFromBranch('topic')]).toEqual([true, undefined]);
    const { number, sha } = await host.pull({ branch: 'other' });
    await forge.close({ type: 'pull', number });
    const opened = await forge.createPull({ title: 'Again', body: 'Text', head: 'other', base: 'main', draft: false });
    expect(await forge.findPullFromBranch('other')).toMatchObject({
      number: opened.number,
      state: 'open',
      body: 'Text',
    });
    const newer = await host.commit('other', { more: 'x' });
    await until(async () => {
      const { head, mergeState } = await forge.getPull(opened.number);
      return head.commit === newer && mergeState === 'ready';
    }, 'the push');
    await expect(forge.mergePull(opened.number, sha, 'squash')).rejects.toMatchObject({ status: 409 });
    expect(await forge.mergePull(opened.number, newer, 'squash')).toBe('merged');
    const closed = (await forge.sampleClosedPulls('main', DAY)).sort((a, b) => a.number - b.number);
    expect(closed).toMatchObject([
      { state: 'closed' },
      { state: 'merged', mergedAt: UTC, mergeCommit: expect.any(String) },
    ]);
    expect([numbers(await forge.listOpenPulls()), await forge.sampleClosedPulls('other')]).toEqual([[1], []]);
    expect(
      await forge.createPull({ title: 'Draft', body: '', head: 'other', base: 'main', draft: true }),
    ).toMatchObject({ isDraft: true });
  });

  test('a pull request that conflicts with its base needs a rebase', async () => {
    const { host, forge } = await started();
    await host.pull({ branch: 'topic', files: { 'README.md': 'theirs\n' } });
    await host.commit('main', { 'README.md': 'ours\n' });
    const listed = () => listPullItems(forge, { kind: 'pulls', labels: [], needsWork: true }, async () => []);
    expect(await until(async () => (await listed())[0], 'the conflict')).toMatchObject({
      subject: { rebase: true, red: false },
    });
  });

  test('polling gives a new stamp for each thing that happens, and the same for nothing', async () => {
    const { host, forge } = await started();
    const { number } = await host.issue({});
    const changes = {
      issues: () => host.close(number),
      issue_comment: () => host.comment(number),
      pull_request: () => host.pull({ branch: 'topic' }),
      push: () => host.commit('main', { more: 'x' }),
    };
    for (const [event, change] of Object.entries(changes)) {
      const stamps = async () => (await forge.pollEvents(event)).map(({ stamp }) => stamp);
      const before = await stamps();
      expect(await stamps()).toEqual(before);
      await change();
      await until(async () => (await stamps()).filter((stamp) => !before.includes(stamp)).length === 1, event);
    }
  });
});
