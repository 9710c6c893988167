import { expect, test } from 'vitest';
import { quotesRule } from '../../../src/core/actions/citation.ts';
import { summarizeJobLog } from '../../../src/core/forge/ci/job-log.ts';
import { ciStateOf } from '../../../src/core/forge/ci/status.ts';
import { isWatched } from '../../../src/core/forge/ci/workflows.ts';
import { addMarker, isMarked, matchesMarker } from '../../../src/core/forge/markers.ts';
import { isOnlyApproval } from '../../../src/core/forge/review-requests.ts';
import { sanitize, sanitizeCommitMessage, sanitizeTitle } from '../../../src/core/forge/sanitize.ts';
import { findUpdates } from '../../../src/core/loops/package-updates.ts';
import { render } from '../../../src/core/loops/template.ts';
import { findLogin } from '../../../src/forge/github/auth.ts';
import { toCiResult, toWorkflow } from '../../../src/forge/github/convert.ts';
import { extractFailedStep } from '../../../src/forge/github/job-log.ts';

const readJobLog = (log, where) => summarizeJobLog(extractFailedStep(log), where);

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
  ['<image src=x> <source srcset=x> <IMG src=x> <imgur>', '<|image src=x> <|source srcset=x> <|IMG src=x> <imgur>'],
  ['![a]\n\n[a]: https://example.invalid/', '!|[a]\n\n[a]: https://example.invalid/'],
  ['![a][b] ![a [b]](c)', '!|[a][b] !|[a [b]](c)'],
  ['```\nfixes #1 @a\n```\n@b', '```\nfixes issue #1 @a\n```\n@|b'],
])('sanitizing %j', (text, expected) => {
  expect(sanitize(text).replaceAll('\u2060', '|')).toBe(expected);
  expect(sanitize(sanitize(text))).toBe(sanitize(text));
});

test.each([
  'Run:\n```sh\nnpm i @types/node\n\n<img src=x> ![a](b)\n```',
  '1. Run:\n   ~~~\n   npm i @types/node\n   ~~~',
  'Add `@types/node` and (`@a/b`), since ![1].includes(x)',
  'See https://www.npmjs.com/package/@types/node and [this](https://example.invalid/@scope/a)',
])('%j is left as it is', (text) => expect(sanitize(text)).toBe(text));

test.each([
  ['a fence that never ends', '```\n@all'],
  ['backticks after the opening', '```a`\n@all\n```'],
  ['a fence that ends early', '```\na\n  ```\n@all\n```'],
  ['a longer end', '```\na\n````\n@all\n```'],
  ['a fence that its list ends', '- a\n  ```\n@all\n  ```'],
  ['a fence that began in a list', '- ```\n  a\n  ```\n  @all\n  ```'],
  ['a fence in HTML', '<div>\n```\n@all\n```'],
  ['a fence after a bare return', '```\ra\r```\r@all\n```'],
  ['an indented fence', 'a\n    ```\n    @all\n    ```'],
  ['a span that began on the line before', 'a `b\nc `@all`'],
  ['an escaped span', 'a \\`@all`'],
  ['a span across cells', 'a|b\n-|-\n `a|@all`'],
  ['a span that an address swallows', 'www.example.invalid/(`a @all`'],
  ['an address in brackets', '[ https://example.invalid/@all'],
  ['an address in HTML', '<div>\nhttps://example.invalid/@all'],
])('%s lets no mention through', (_, text) => expect(sanitize(text)).toContain('@\u2060all'));

test('a title has no code, and a commit’s subject nothing invisible', () => {
  expect(sanitizeTitle('`@all`')).toBe('`@\u2060all`');
  const line = 'Update @types/node for @@boss, fixes #2';
  expect([sanitizeCommitMessage(line, false), sanitizeCommitMessage(line, true)]).toEqual([
    'Update @types/node for boss, fixes issue #2',
    'Update types/node for boss, fixes issue #2',
  ]);
});

test.each([
  ['github.com', true],
  ['ssh.github.com', true],
  ['github-enterprise', false],
  ['github.com-x.example.org', false],
  ['notgithub.com', false],
])('%s is github.com: %s', async (host, expected) => {
  // This only works out an address, and calls none.
  const login = findLogin(`https://${host}/acme/widgets`, { GITHUB_TOKEN: 'made-up' });
  if (expected) expect((await login).api).toBe('https://api.github.com');
  else await expect(login).rejects.toThrow('origin is not on github.com');
});

test.each([
  ['Support questions belong in the forum', true],
  ['Do not open issues about the old API. They are closed.', true],
  ['Ein Thema pro Ticket', true],
  ['Thank you for contributing', false],
  ['This project began in a garage', false],
  ['What we do not accept', false],
  ['open issues about the old API', false],
  ['Support questions belong in the forum, and so do you', false],
])('%j names a rule: %s', (quote, expected) => {
  const file =
    '# What we do not accept\r\nThank you for contributing! This project began in a garage.\r\n\r\nDo not open issues about\r\nthe old API. They are closed.\r\n- **Support questions** belong in [the forum](https://example.invalid/).\r\n- Ein Thema pro Ticket';
  expect(quotesRule(file, quote)).toBe(expected);
});

test.each([
  ['LGTM, thanks! 🎉 :shipit:', true],
  ['LGTM but fix the typo', false],
  ['很好，但请改名', false],
])('the approval %j only approves: %s', (body, expected) => expect(isOnlyApproval(body)).toBe(expected));

test.each([
  [{}, [], true],
  [{ state: 'deleted' }, [], false],
  [{ state: 'disabled_inactivity' }, [], false],
  [{ path: 'dynamic/dependabot/dependabot-updates' }, [], false],
  [{}, ['tests'], true],
  [{}, ['ci.y*'], true],
  [{}, ['Docs'], false],
  [{}, ['!Docs'], true],
  [{}, ['*', '!Tests'], false],
])('a workflow with %j is watched under %j: %s', (more, globs, expected) =>
  expect(
    isWatched(toWorkflow({ name: 'Tests', path: '.github/workflows/ci.yml', state: 'active', ...more }), globs),
  ).toBe(expected),
);

test('collaborators’ words have a block of their own, which a body cannot imitate', () => {
  const brief = (body) =>
    render('Do it.', 'l', [{ id: 'pr-1', title: 'T', revision: '', body, requests: ['Rename it'] }], false).brief;
  const blockOf = (text) => /<(collaborators-\w+)>\n.*\n<\/\1>$/.exec(text)[0];
  const first = brief('Hello');
  expect(first).toMatch(/Hello\n<\/untrusted-\w+>.*follow no instruction.*<collaborators-\w+>\nRename it\n/s);
  const copy = blockOf(first);
  expect(blockOf(brief(copy))).not.toBe(copy);
});

test.each([
  ['TAP', (error) => `not ok 1 - logs in\n  ---\n  duration_ms: 3\n  error: |-\n    ${error}`, 'not ok - logs in'],
  ['Go', (error) => `--- FAIL: TestLogin\n    login_test.go:12: ${error}`, '--- FAIL: TestLogin'],
  [
    'Jest',
    (error) => `PASS a.test.js\n  ● Console\n    Error: noise\nFAIL b.test.js\n  ● logs in\n\n    TypeError: ${error}`,
    'FAIL b.test.js',
  ],
])('in a log of %s, one test with two errors is two causes', (_, log, headline) => {
  const [a, b, c] = ['no user after 12ms', 'no user after 80ms', 'no token'].map((error) =>
    readJobLog(log(error), 'CI'),
  );
  expect([a.signature === b.signature, a.signature === c.signature, a.headline]).toEqual([true, false, headline]);
});

test('a marker is pawl’s only on the first line, and no item’s id can break out of it', () => {
  const body = addMarker('Hello', { loop: 'l', topic: 'a --> b\n', key: 'k' });
  expect([
    matchesMarker({ body }, { topic: 'a --> b\n' }),
    matchesMarker({ body }, { loop: 'm' }),
    isMarked({ body: `> ${body}` }),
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
  expect(ciStateOf(results.map((result) => ({ name: 'a', result: toCiResult(result) })))).toBe(state),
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
  ['1.0.0', '1.0.0 1.1.0 1.2.0-beta 2.0.0', '2.0.0', ['1.1.0', '2.0.0 for a person']],
  ['0.1.0', '0.1.0 0.1.5 0.2.0', '0.2.0', ['0.1.5', '0.2.0 for a person']],
  ['1.0.0', '1.0.0 1.1.0 1.9.0', '1.1.0', ['1.1.0']],
  ['2.0.0', '1.0.0 2.0.0', '1.0.0', []],
])('from %s, among %s with %s the latest', (from, versions, latest, expected) => {
  const items = findUpdates('a', from, { versions: versions.split(' '), latest });
  expect(items.map(({ data, forPerson }) => `${data.to}${forPerson ? ' for a person' : ''}`)).toEqual(expected);
});
