import { expect, test } from 'vitest';
import { findLogin, isOnServer } from '../../../src/forge/gitea/auth.ts';
import { toReviewComments } from '../../../src/forge/gitea/convert.ts';

test.each([
  ['https://git.example.invalid/a/b.git', 'https://Git.example.invalid/', true],
  ['git@git.example.invalid:a/b.git', 'https://git.example.invalid:3000', true],
  ['ssh://git@git.example.invalid:2222/a/b', 'https://git.example.invalid/gitea', true],
  ['https://git.example.invalid:8443/a/b', 'https://git.example.invalid', false],
  ['https://git.example.invalid.other.invalid/a/b', 'https://git.example.invalid', false],
  ['https://github.com/a/b', 'git.example.invalid', false],
  [undefined, 'https://git.example.invalid', false],
])('%s on %s: %s', (origin, GITEA_URL, expected) => {
  expect(isOnServer(origin, { GITEA_URL })).toBe(expected);
});

test('the server may be in a folder, and its address needs a scheme', () => {
  const origin = 'https://example.invalid/git/a/b.git';
  for (const GITEA_URL of ['https://example.invalid/git/', 'https://example.invalid/git/api/v1'])
    expect(findLogin(origin, { GITEA_URL, GITEA_TOKEN: 'x' })).toMatchObject({
      api: 'https://example.invalid/git/api/v1',
      owner: 'a',
    });
  expect(() => isOnServer(origin, { GITEA_URL: 'example.invalid' })).toThrow('http or https');
});

test('a resolved thread covers its replies, and no later review of that line', () => {
  const time = '2027-01-01T05:30:00+05:30';
  const comment = (review, resolver) => ({
    path: 'f',
    position: 3,
    pull_request_review_id: review,
    resolver,
    created_at: time,
    updated_at: time,
  });
  const comments = toReviewComments([comment(1, { id: 1 }), comment(1, null), comment(2, null)]);
  expect(comments.map(({ isResolved }) => isResolved)).toEqual([true, true, false]);
  expect(comments[0].createdAt).toBe('2027-01-01T00:00:00Z');
});
