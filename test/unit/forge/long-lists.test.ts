import { afterEach, expect, test, vi } from 'vitest';
import { ListTooLong } from '../../../src/forge/errors.ts';
import { createFetch } from '../../../src/forge/fetch.ts';
import { GitHubClient } from '../../../src/forge/github/client.ts';

afterEach(() => vi.unstubAllGlobals());

/** A client whose `fetch` is replaced by a list of `length` entries, which claims to have `total`. */
function clientWithList(length, total = length) {
  vi.stubGlobal('fetch', async (url) => {
    const start = (Number(new URL(url).searchParams.get('page')) - 1) * 100;
    const entries = Array.from({ length: Math.min(100, length - start) }, (_, at) => start + at);
    const headers = start + 100 < length ? { link: '<next>; rel="next"' } : {};
    return Response.json({ entries, total_count: total }, { headers });
  });
  const cache = { get: async () => undefined, set: async () => {} };
  const login = {
    api: 'http://github.invalid',
    token: 'made-up',
    owner: 'acme',
    name: 'widgets',
    fetch: createFetch({}),
  };
  return new GitHubClient(login, { cache, mayUseReserve: false });
}

test('a list that is needed whole is refused if it is too long to read', async () => {
  await expect(clientWithList(10_001).listAll('/things', {}, 'entries')).rejects.toBeInstanceOf(ListTooLong);
});

test.each([
  { name: 'exactly a thousand entries', length: 1000, isCut: false },
  { name: 'one entry more', length: 1001, isCut: true },
  { name: 'more entries, which are not wanted', length: 1001, stopBefore: (entry) => entry >= 1000, isCut: false },
  { name: 'more entries than GitHub gives', length: 1000, total: 1200, isCut: true },
])('a sample of a list with $name is reported as cut: $isCut', async ({ length, total, stopBefore, isCut }) => {
  const client = clientWithList(length, total);
  expect(await client.sample('/things', {}, { what: 'things', key: 'entries', stopBefore })).toHaveLength(1000);
  expect(client.omissions.has('things')).toBe(isCut);
});
