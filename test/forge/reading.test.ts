// Reading from the simulated GitHub, in this process.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ciStateOf } from '../../src/core/forge/ci/status.ts';
import { ensureComment } from '../../src/forge/comments.ts';
import { findLogin } from '../../src/forge/github/auth.ts';
import { listCommentItems } from '../../src/forge/items/comments.ts';
import { listMergedItems } from '../../src/forge/items/merged.ts';
import { whyStale } from '../../src/forge/staleness.ts';
import { openGitHub } from '../support/github/open.ts';
import { tempFolder } from '../support/project.ts';

const LOG = 'not ok 2 - mul works\n##[error]Process completed with exit code 1.';
const later = (seconds) => new Date(Date.now() + seconds * 1000).toISOString().replace(/\.\d+/, '');
const ids = (items) => items.map(({ id }) => id);

test('a page that comes after a full page from the cache is read', async () => {
  const { gh, forge } = await openGitHub();
  const { number } = gh.issue();
  for (let at = 0; at < 100; at++) gh.comment(number);
  const read = async () => (await forge.listComments({ type: 'issue', number })).length;
  expect([await read(), gh.requests.length]).toEqual([100, 1]);
  gh.comment(number);
  expect([await read(), gh.requests.map(({ status }) => status)]).toEqual([101, [200, 304, 200]]);
});

test('pawl finds its own comment behind a thousand others', async () => {
  const { gh, forge } = await openGitHub();
  const { number } = gh.issue();
  for (let at = 0; at < 1000; at++) gh.comment(number);
  for (const key of ['first', 'second'])
    await ensureComment(forge, { type: 'issue', number }, { loop: 'l', topic: 't', key }, key);
  const own = gh.comments(number).slice(1000);
  expect(own.map(({ body }) => body.split('\n')[1])).toEqual(['second']);
});

test('a source says when it leaves out entries beyond the thousandth', async () => {
  const { gh, forge } = await openGitHub();
  const { number } = gh.issue();
  for (let at = 0; at < 1001; at++) gh.comment(number);
  expect(await listCommentItems(forge, { sinceMs: 86_400_000 }, false)).toHaveLength(1000);
  expect([...forge.omissions]).toEqual([['comments', 'pawl read only the latest 1000 comments.']]);
});

test('a merged pull request lists all of its files', async () => {
  const { gh, forge } = await openGitHub();
  const files = Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`file-${at}.txt`, 'new\n']));
  gh.merge(gh.pull({ files }).number);
  const [item] = await listMergedItems(forge, { branch: 'main', sinceMs: 86_400_000 }, { name: 'l', digest: false });
  expect(item.data.files).toHaveLength(101);
});

test('a red workflow is found behind any other runs, and its red streak is the same however long it gets', async () => {
  const { gh, failures } = await openGitHub();
  const { sha, title } = gh.run({ conclusion: 'success' });
  gh.run({ log: LOG });
  const [{ id, revision }] = await failures();
  for (let at = 0; at < 100; at++) gh.run({ sha, title, workflow: 'Labeler', conclusion: 'success' });
  for (let at = 0; at < 6; at++) gh.run({ sha, title, conclusion: 'cancelled' });
  expect(await failures()).toMatchObject([{ id, revision }]);
  gh.run({ conclusion: 'success' });
  expect(await failures()).toEqual([]);
});

test('failures are those of the workflows that can run again and are asked for, even with no job', async () => {
  const { gh, failures } = await openGitHub();
  gh.run({ workflow: 'Dependabot Updates', event: 'dynamic' });
  for (const workflow of ['Gone', 'Off']) gh.run({ workflow });
  Object.assign(gh.workflowStates, { Gone: 'deleted', Off: 'disabled_manually' });
  gh.run({ log: LOG });
  gh.run({ workflow: 'Docs', conclusion: 'startup_failure' });
  const titles = async (more) => (await failures(more)).map(({ title }) => title);
  const both = ['not ok - mul works', 'Docs did not start'];
  expect([await titles(), await titles({ branch: undefined }), await titles({ workflows: ['ci.yml'] })]).toEqual([
    both,
    both,
    [both[0]],
  ]);
  await expect(titles({ workflows: ['Dosc'] })).rejects.toThrow('no workflow "Dosc"');
});

test('a workflow with no check yet keeps a commit pending, and one that cannot start makes it red', async () => {
  const { gh, forge } = await openGitHub();
  const { sha } = gh.run({ conclusion: 'success' });
  const state = async () => ciStateOf((await forge.readCi(sha)).statuses);
  expect(await state()).toBe('green');
  const run = gh.run({ workflow: 'Docs', conclusion: null, status: 'pending' });
  expect(await state()).toBe('pending');
  gh.finish(run, 'startup_failure');
  expect(await state()).toBe('red');
  expect((await forge.readCi(sha)).reruns).toEqual([]);
});

test('what GitHub refuses is reported, and the rest is still listed', async () => {
  const { gh, forge, pulls } = await openGitHub();
  const [first] = [1, 2, 3].map(() => gh.run({ pull: gh.pull().number, log: LOG }));
  gh.comment(3, { user: 'maintainer', body: 'Do X' });
  for (const path of [new RegExp(`jobs/${first.jobId}/logs`), /pulls\/2\/reviews/, /permission/])
    gh.fail({ status: 403, path });
  expect((await pulls()).map(({ id, failures, requests }) => [id, failures[0].tests.length, requests])).toEqual([
    ['pr-1', 0, []],
    ['pr-3', 1, []],
  ]);
  expect([...forge.omissions.keys()]).toEqual([`job-${first.jobId}`, 'pr-2', '@maintainer']);
  gh.fail({ status: 403, path: /status$/, times: 3 });
  await expect(pulls()).rejects.toThrow('403');
});

test('an edited comment is a new request, and so is an approval that asks for something', async () => {
  const { gh, pulls } = await openGitHub();
  const { number } = gh.pull();
  const comment = gh.comment(number, { user: 'colleague', body: 'Rename it?' });
  const heard = [];
  const fresh = async () => {
    const [item] = await pulls(heard);
    heard.push(item?.revision ?? '');
    return item?.requests.map((text) => text.split('\n')[1]);
  };
  expect([await fresh(), await fresh()]).toEqual([['Rename it?'], undefined]);
  Object.assign(comment, { body: 'Rename it to Y', updated_at: later(10) });
  expect(await fresh()).toEqual(['Rename it to Y']);
  gh.review(number, { state: 'approved', body: 'LGTM!', created_at: later(20) });
  expect(await fresh()).toBeUndefined();
  const review = gh.review(number, { state: 'approved', body: 'LGTM but fix the typo', created_at: later(30) });
  gh.reviewComment(number, { review, body: 'This one' });
  expect(await fresh()).toEqual(['LGTM but fix the typo', 'This one']);
});

test('a marker hides only what pawl could have written, and comments in reviews are feedback too', async () => {
  const { gh, forge, issues } = await openGitHub();
  const body = '<!-- pawl a b c -->\nHello';
  for (const user of ['outsider', 'maintainer', 'helper[bot]']) gh.issue({ user, body });
  expect(ids(await issues())).toEqual(['issue-1']);
  const said = [gh.comment(1, { body }), gh.reviewComment(gh.pull().number, { user: 'outsider' })];
  gh.comment(1, { user: 'maintainer', body });
  expect(ids(await listCommentItems(forge, { sinceMs: 86_400_000 }, false))).toEqual([
    `comment-${said[0].id}`,
    `review-comment-${said[1].id}`,
  ]);
});

test('pawl knows its own comment where it may not ask who can write', async () => {
  const { gh, forge } = await openGitHub();
  gh.fail({ status: 403, path: /permission/, times: 9 });
  const { number } = gh.issue();
  for (const key of ['first', 'second'])
    await ensureComment(forge, { type: 'issue', number }, { loop: 'l', topic: 't', key }, key);
  expect(gh.comments(number).map(({ body }) => body.split('\n')[1])).toEqual(['second']);
});

test('work is stale once its issue says something else, or its item loses the label', async () => {
  const { gh, forge, issues, pulls } = await openGitHub();
  const [rewritten, answered, unlabelled, heckled] = [1, 2, 3, 4].map(() => gh.issue({ labels: ['bug'] }));
  const pull = gh.pull({ labels: ['agent-watch'] });
  gh.status(pull.sha);
  const items = [...(await issues(['bug'])), ...(await pulls([], ['agent-watch']))];
  const reasons = () => Promise.all(items.map(async ({ subject }) => (await whyStale(forge, subject)) ?? 'live'));
  expect(await reasons()).toEqual(Array(5).fill('live'));
  rewritten.body = 'A real crash';
  gh.comment(answered.number, { user: 'maintainer', body: 'Keep it open' });
  gh.comment(heckled.number, { user: 'outsider' });
  unlabelled.labels = [];
  pull.labels = [];
  expect(await reasons()).toEqual(
    [/new text/, /new comment/, /label bug/, /^live/, /label agent-watch/].map((text) => expect.stringMatching(text)),
  );
});

test('a pull request that was reopened is known as such', async () => {
  const { gh, forge } = await openGitHub();
  const { number } = gh.pull();
  expect(await forge.wasReopened({ type: 'issue', number })).toBe(false);
  gh.close(number);
  gh.reopen(number);
  expect(await forge.wasReopened({ type: 'issue', number })).toBe(true);
});

test('an alias counts as github.com only if ssh says so', async () => {
  const bin = tempFolder();
  const script = '#!/bin/sh\n[ $3 = github-work ] && echo hostname github.com || echo hostname $3\n';
  fs.writeFileSync(path.join(bin, 'ssh'), script, { mode: 0o755 });
  // This only works out an address, and calls none.
  const login = (origin) => findLogin(origin, { PATH: bin, GITHUB_TOKEN: 'made-up' });
  expect((await login('git@github-work:acme/widgets')).api).toBe('https://api.github.com');
  for (const origin of ['git@github-enterprise:acme/widgets', 'https://github-work/acme/widgets'])
    await expect(login(origin)).rejects.toThrow('set GITHUB_API_URL');
});
