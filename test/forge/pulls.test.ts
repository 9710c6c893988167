// Merge states, review threads and the merge queue on the simulated GitHub, in this process.
import { expect, test, vi } from 'vitest';
import { RateLimited } from '../../src/forge/errors.ts';
import { merge } from '../../src/runs/actions/forge/merge.ts';
import { openGitHub } from '../support/github/open.ts';

// Only the waits between two reads are left out.
vi.mock('node:timers/promises', async (original) => ({ ...(await original()), setTimeout: async () => {} }));

function mergeAction(forge, { number, sha }) {
  return merge.perform({
    action: { key: 'k' },
    permission: { method: 'squash' },
    item: { subject: { number, head: sha } },
    repository: { project: 'widgets' },
    store: { withRetry: async () => {} },
    openForge: async () => forge,
  });
}

test('a conflict is found although GitHub works it out only after it is asked', { tags: ['long'] }, async () => {
  const { gh, forge, pulls } = await openGitHub();
  const pull = gh.pull({ files: { 'README.md': 'theirs\n' } });
  gh.commit('main', { 'README.md': 'ours\n' });
  gh.settings.unknownReads = 2;
  expect(await pulls()).toMatchObject([{ subject: { rebase: true } }]);
  expect(forge.omissions.size).toBe(0);
  pull.mergeable = null;
  expect(await pulls()).toEqual([]);
  expect([...forge.omissions.values()]).toEqual([expect.stringContaining('has not yet worked out whether #1')]);
});

test('merge waits for the merge state, and refuses if none comes', { tags: ['long'] }, async () => {
  const { gh, forge } = await openGitHub();
  const pull = gh.pull({ mergeable: null });
  gh.run({ pull: pull.number, conclusion: 'success' });
  expect(await mergeAction(forge, pull)).toMatchObject({ status: 'refused', note: expect.stringContaining('not yet') });
  pull.mergeable = undefined;
  gh.settings.unknownReads = 2;
  expect([await mergeAction(forge, pull), pull.merged]).toEqual([{ status: 'done' }, true]);
});

test('merge puts the commit that it saw into the merge queue, once', async () => {
  const { gh, forge, open } = await openGitHub();
  gh.settings.mergeQueue = true;
  const pull = gh.pull();
  gh.run({ pull: pull.number, conclusion: 'success' });
  const fenced = await open({}, { beforeWrite: () => Promise.reject(new Error('Another worker has the run')) });
  await expect(mergeAction(fenced, pull)).rejects.toThrow('Another worker');
  await expect(forge.mergePull(pull.number, 'a'.repeat(40), 'squash')).rejects.toThrow('head oid');
  expect(pull.queued).toBeUndefined();
  const queued = { status: 'done', note: expect.stringContaining('merge queue') };
  expect([await mergeAction(forge, pull), await mergeAction(forge, pull)]).toEqual([queued, queued]);
  expect([pull.queued, pull.merged]).toEqual([true, false]);
});

test('a resolved thread asks for nothing, on any page and with all of its replies', async () => {
  const { gh, pulls } = await openGitHub();
  const { number } = gh.pull();
  const review = gh.review(number);
  const open = gh.reviewComment(number, { review, body: 'Still wrong' });
  const settled = Array.from({ length: 101 }, () => gh.reviewComment(number, { review, resolved: true }));
  gh.reviewComment(number, { review, body: 'Thanks', in_reply_to_id: settled.at(-1).id });
  const [{ requests }] = await pulls();
  expect(requests).toEqual([expect.stringContaining('Still wrong')]);
  open.resolved = true;
  expect([await pulls(), gh.writes()]).toEqual([[], []]);
});

test('threads that cannot be read count as open, and a limit on GraphQL stops no other request', async () => {
  const { gh, forge, pulls } = await openGitHub();
  const { number } = gh.pull();
  gh.reviewComment(number, { resolved: true });
  gh.fail({ status: 403, path: /graphql/ });
  expect(await pulls()).toHaveLength(1);
  expect([...forge.omissions.values()]).toEqual([expect.stringContaining('resolved')]);
  gh.limitGraphql();
  await expect(pulls()).rejects.toBeInstanceOf(RateLimited);
  expect(await forge.getPull(number)).toMatchObject({ number });
});
