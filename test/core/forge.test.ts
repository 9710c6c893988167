import { expect, test } from 'vitest';
import { repositoryNameOf } from '../../src/core/forge/address.ts';
import { ciStateOf } from '../../src/core/forge/ci.ts';
import { readJobLog } from '../../src/core/forge/job-log.ts';
import { ownersOf } from '../../src/core/forge/owners.ts';
import { bears, defused, isOwn, marked } from '../../src/core/forge/posts.ts';
import { updatesOf } from '../../src/core/loops/updates.ts';

test.each([
  'https://github.com/acme/my.repo.git',
  'https://user:made-up@github.com/acme/my.repo/',
  'git@github.com:acme/my.repo.git',
  'ssh://git@github.com:22/acme/my.repo',
])('%s names its repository', (address) => {
  expect(repositoryNameOf(address)).toEqual({ host: 'github.com', owner: 'acme', name: 'my.repo' });
});

test.each([
  ['cc @alice, (@org/team) and &#64;bob', 'cc @|alice, (@|org/team) and &#64;|bob'],
  [
    'Fixes #1, CLOSES: acme/x#2 and **resolved** GH-3',
    'Fixes issue #1, CLOSES issue: acme/x#2 and **resolved issue** GH-3',
  ],
  ['fix https://github.com/a/b/issues/4', 'fix issue https://github.com/a/b/issues/4'],
  [
    '![x](https://example.invalid/?secret) <!-- pawl a b c -->',
    '!|[x](https://example.invalid/?secret) <|!-- pawl a b c -->',
  ],
  ['a@example.invalid, like #5, prefix #6', 'a@example.invalid, like #5, prefix #6'],
])('defusing %j', (text, expected) => {
  expect(defused(text).replaceAll('\u2060', '|')).toBe(expected);
  expect(defused(defused(text))).toBe(defused(text));
});

test('a marker is pawl’s only on the first line, and no item’s id can break out of it', () => {
  const body = marked('Hello', { loop: 'l', topic: 'a --> b\n', key: 'k' });
  expect([
    bears({ body }, { topic: 'a --> b\n' }),
    bears({ body }, { loop: 'm' }),
    isOwn({ body: `> ${body}` }),
  ]).toEqual([true, false, false]);
  expect(body.split('-->')).toHaveLength(2);
});

test.each([
  [[], 'pending'],
  [['skipped'], 'pending'],
  [['success', null], 'pending'],
  [['success', 'cancelled'], 'pending'],
  [['success', 'skipped'], 'green'],
  [[null, 'timed_out'], 'red'],
])('CI with %j is %s', (results, state) =>
  expect(ciStateOf(results.map((result) => ({ name: 'a', result })))).toBe(state),
);

test('one cause has one signature, whatever its times, lines and surroundings, and another has another', () => {
  const log = (noise, line) =>
    [
      '##[group]Run npm ci',
      `error: retrying ${noise}`,
      '##[group]Run npm run build',
      `took ${noise}ms`,
      line,
      '##[error]Process completed with exit code 2.',
      'Cleaning up',
    ]
      .map((text) => `2027-01-04T10:00:0${noise}.1234567Z \u001b[31m${text}\u001b[0m`)
      .join('\r\n');
  const [a, b, c] = [
    log(1, "src/a.ts(3,1): error TS2304: Cannot find name 'x'."),
    log(2, "src/a.ts(9,5): error TS2304: Cannot find name 'x'."),
    log(1, "src/a.ts(3,1): error TS2304: Cannot find name 'y'."),
  ].map((text) => readJobLog(text, 'CI › build'));
  expect([a.signature === b.signature, a.signature === c.signature, a.infrastructure]).toEqual([true, false, false]);
  expect([a.headline, a.excerpt]).toEqual([
    "src/a.ts: error TS2304: Cannot find name 'x'.",
    expect.not.stringMatching(/retrying|Cleaning|2027/),
  ]);
});

test.each([
  ['README.md', '@all'],
  ['src/deep/a.js', '@js @also'],
  ['docs/a.md', '@docs'],
  ['docs/deep/a.md', '@all'],
  ['vendor/a.js', ''],
  ['my files/a.md', '@spaces'],
])('the owner of %s is "%s"', (file, owners) => {
  const codeowners =
    '\uFEFF# Owners\r\n* @all\r\n*.js @js @also # both\r\ndocs/* @docs\r\n/vendor/\r\nmy\\ files/ @spaces';
  expect(ownersOf(codeowners, file).join(' ')).toBe(owners);
});

test.each([
  ['1.0.0', '1.0.0 1.1.0 1.2.0-beta 2.0.0', '2.0.0', ['1.1.0', '2.0.0 for a person']],
  ['0.1.0', '0.1.0 0.1.5 0.2.0', '0.2.0', ['0.1.5', '0.2.0 for a person']],
  ['1.0.0', '1.0.0 1.1.0 1.9.0', '1.1.0', ['1.1.0']],
  ['2.0.0', '1.0.0 2.0.0', '1.0.0', []],
])('from %s, among %s with %s the latest', (from, versions, latest, expected) => {
  const items = updatesOf('a', from, { versions: versions.split(' '), latest });
  expect(items.map(({ data, forPerson }) => `${data.to}${forPerson ? ' for a person' : ''}`)).toEqual(expected);
});
