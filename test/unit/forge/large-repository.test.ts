import { afterEach, expect, test, vi } from 'vitest';
import { createFetch } from '../../../src/forge/fetch.ts';
import { GitHubForge } from '../../../src/forge/github/forge.ts';
import { openIssue } from '../../../src/runs/actions/forge/open-issue.ts';

afterEach(() => vi.unstubAllGlobals());

/** A forge whose every list has `length` entries, and that answers every write with entry 0. */
function forgeWithLists(length, entry) {
  vi.stubGlobal('fetch', async (url, { method }) => {
    if (method !== 'GET') return Response.json(entry(0));
    const start = (Number(new URL(url).searchParams.get('page')) - 1) * 100;
    const entries = Array.from({ length: Math.min(100, length - start) }, (_, at) => entry(start + at));
    return Response.json(entries, { headers: start + 100 < length ? { link: '<next>; rel="next"' } : {} });
  });
  const cache = { get: async () => undefined, set: async () => {} };
  const login = {
    api: 'http://github.invalid',
    token: 'made-up',
    owner: 'acme',
    name: 'widgets',
    fetch: createFetch({}),
  };
  return new GitHubForge(login, { cache, mayUseReserve: true });
}

// Stored stamps cover the first thousand branches. Any further branch would look like a new push.
test('polling for pushes reads the first thousand branches, and says so', async () => {
  const forge = forgeWithLists(1003, (at) => ({ name: `b${at}`, commit: { sha: 'a' } }));
  expect(await forge.pollEvents('push')).toHaveLength(1000);
  expect([...forge.omissions.values()]).toEqual(['pawl read only the first 1000 branches.']);
});

test('an issue is still opened among more open issues than pawl can read, with a note', async () => {
  const forge = forgeWithLists(10_001, (at) => ({ number: at + 1, labels: [], updated_at: '2027-01-01T00:00:00Z' }));
  const result = await openIssue.perform({
    action: { key: 'k', title: 'A title', body: 'A body' },
    permission: { max: 1, labels: [] },
    assignment: { loop: { name: 'triage' }, items: [] },
    state: { id: 'run' },
    openForge: async () => forge,
  });
  expect(result).toMatchObject({ status: 'done', note: expect.stringContaining('only the latest 1000') });
});
