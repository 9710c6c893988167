import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { passes } from '../../../src/core/checks/result.ts';
import { withPassesListed } from '../../../src/core/checks/unnamed-tests.ts';
import { outline } from '../../checks/cases.ts';
import { placeFor, replay } from '../../checks/recording.ts';

const SAMPLE = { project: 'lint', command: './check' };
const GREEN = '<testsuite><testcase name="a"/></testsuite>';

const report = (text, failed = false) => replay(SAMPLE, { failed, log: [], files: { 'scratch/report': text } });
const isGreen = (reading, exit = 0) => passes({ ...reading, exit });
const sarif = (run) => JSON.stringify({ version: '2.1.0', runs: [run] });
const at = (uri) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 2 } } }];

describe('JUnit XML', () => {
  test('every case counts, however the suites nest and whatever the totals say', async () => {
    const reading = await report(`\uFEFF<?xml version="1.0"?>\r\n<testsuites tests="0" failures="0">
      <testsuite name="empty"/><testsuite name="outer"><testsuite name="inner">
        <testcase name="twice"/><testcase name="twice"><error message="\x1b[31mboom&#27;[0m &#0;"/></testcase>
      </testsuite></testsuite></testsuites>`);
    expect(outline(reading)).toEqual(['failed inner > twice', 'passed inner > twice', 'runner junit', 'test | twice']);
    expect(reading.findings[0].message).toContain('boom');
  });

  test.each([
    ['green, with exit 0', GREEN, 0, true],
    ['green, with exit 1', GREEN, 1, false],
    ['with no tests', '<testsuites/>', 0, false],
    ['cut short', '<testsuite><testcase name="a"/>', 0, false],
    ['with an error of the suite', '<testsuite><error message="x"/><testcase name="a"/></testsuite>', 0, false],
    ['that is no report', 'all good', 0, false],
  ])('a report %s', async (_, text, exit, green) => {
    expect(isGreen(await report(text, exit !== 0), exit)).toBe(green);
  });

  test.each([
    ['skipped, and then in error', '<testcase name="a"><skipped/><error message="x"/></testcase>', 'failed'],
    ['a todo that fails', '<testcase name="a"><skipped type="todo"/><failure message="x"/></testcase>', 'skipped'],
    ['disabled', '<testcase name="a" status="disabled"/>', 'skipped'],
    ['named like its class', '<testcase name="a" classname="a"><failure message="x"/></testcase>', 'failed'],
  ])('a case that is %s', async (_, text, status) => {
    expect((await report(`<testsuite>${text}</testsuite>`)).tests).toMatchObject([{ status }]);
  });

  const attempts = (classname, name, ...passes) =>
    `<testsuite>${passes.map((pass) => `<testcase classname="${classname}" name="${name}">${pass ? '' : '<failure/>'}</testcase>`).join('')}</testsuite>`;

  test.each([
    ['a failure and then a pass', attempts('a.B', 'c', false, false, true), false, ['passed'], 1],
    ['the same, in a check that failed', attempts('a.B', 'c', false, true), true, ['passed'], 1],
    ['failures alone', attempts('a.B', 'c', false, false), true, ['failed'], 0],
    ['two tests with one title in JavaScript', attempts('a.test.js', 'c', false, true), false, ['failed', 'passed'], 0],
    ['rows of two parameterized tests', attempts('a.B', '[1] 2', false, true), true, ['failed', 'passed'], 0],
    [
      'two suites',
      `<testsuites>${attempts('a.B', 'c', false)}${attempts('a.B', 'c', true)}</testsuites>`,
      true,
      ['failed', 'passed'],
      0,
    ],
  ])('repeated cases: %s', async (_, text, failed, statuses, flakes) => {
    const { tests, flaky } = await report(text, failed);
    expect(tests.map(({ status }) => status)).toEqual(statuses);
    expect(flaky).toHaveLength(flakes);
  });

  test.each(['', 'a.B', 'initializationError', 'classMethod'])(
    'a failed class, reported as the case %j, is no test',
    async (name) => {
      expect(outline(await report(attempts('a.B', name, false), true))).toEqual(['load', 'runner junit']);
    },
  );

  test('an entity is never expanded', async () => {
    const entity = '<!DOCTYPE t [<!ENTITY e "expanded">]><testsuite><testcase name="&e;"/></testsuite>';
    expect(JSON.stringify(await report(entity))).not.toContain('expanded');
  });
});

describe('the reports of Maven and Gradle', () => {
  const MAVEN = 'project/core/target/surefire-reports/TEST-a.xml';
  const GRADLE = 'project/core/build/test-results/test/TEST-a.xml';
  const build = { project: 'jvm', command: './ci' };

  function placeWith(files: Record<string, string>) {
    const place = placeFor(build);
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(place.parent, file)), { recursive: true });
      fs.writeFileSync(path.join(place.parent, file), text);
    }
    return place;
  }

  test.each([MAVEN, GRADLE])('%s counts only if the check wrote it', async (file) => {
    const place = placeWith({ [file]: GREEN });
    expect((await replay(build, { failed: false, log: [], files: {} }, place)).runners).toEqual([]);
    expect(fs.existsSync(path.join(place.parent, file))).toBe(true);
    fs.renameSync(path.join(place.parent, file), path.join(place.parent, 'old'));
    expect((await replay(build, { failed: false, log: [], files: { [file]: GREEN } }, place)).tests).toHaveLength(1);
  });

  test('Gradle does not find its tests up to date', async () => {
    const results = 'project/build/test-results/test/binary/results.bin';
    const place = placeWith({ [results]: '' });
    await replay(build, { failed: false, log: [], files: {} }, place);
    expect(fs.existsSync(path.join(place.parent, results))).toBe(false);
  });

  test('they are left out if the check names a report', async () => {
    const files = { [MAVEN]: GREEN, 'scratch/report': GREEN };
    expect((await replay(build, { failed: false, log: [], files })).tests).toHaveLength(1);
  });

  test.each([
    ["include 'a', 'b'", 'gradle test', true],
    ["include 'a', 'b'", 'gradle test --continue', undefined],
    ['include("app")', 'gradle test', undefined],
  ])('with %s, a failure in `%s` stops other modules: %s', async (settings, command, stops) => {
    const place = placeWith({ 'project/settings.gradle': settings });
    const { stoppedEarly } = await replay({ ...build, command }, { failed: true, log: [], files: {} }, place);
    expect(stoppedEarly).toBe(stops);
  });
});

describe('the encoding of a report', () => {
  const xml = '<testsuite><testcase name="Größe"/></testsuite>';
  const utf16 = () => Buffer.from(`\uFEFF${xml}`, 'utf16le');

  test.each([
    ['UTF-16LE', utf16()],
    ['UTF-16BE', utf16().swap16()],
    ['UTF-8 with one bad byte', Buffer.concat([Buffer.from('<!-- \xff -->', 'latin1'), Buffer.from(xml)])],
  ])('%s is read', async (_, bytes) => {
    const place = placeFor(SAMPLE);
    fs.writeFileSync(path.join(place.scratch, 'report'), bytes);
    const { tests, findings } = await replay(SAMPLE, { failed: false, log: [], files: {} }, place);
    expect(findings).toEqual([]);
    expect(tests).toEqual([{ name: 'Größe', status: 'passed' }]);
  });
});

describe('TAP', () => {
  test.each([
    ['1..2\r\nok 1\r\nok 2 # SKIP\r\n', true],
    ['1..2\nok 1\nnot ok 2 # TODO', true],
    ['1..3\nok 1\nok 2\n', false],
    ['ok 1\n', false],
    ['1..2\nok 1\nBail out! no database\n', false],
    ['1..1\nnot ok 1 - a\n  ---\n  wanted: 1\n  found: 2\n  ...\n', false],
  ])('%j', async (text, green) => expect(isGreen(await report(text))).toBe(green));
});

describe('SARIF', () => {
  test('errors fail, by their own level or their rule’s, unless they are suppressed', async () => {
    const rules = [{ id: 'strict', defaultConfiguration: { level: 'error' } }];
    const results = [
      { ruleId: 'strict', message: { text: 'bad' }, locations: at('src/b%61d.js') },
      { level: 'error', suppressions: [{ kind: 'inSource' }], locations: at('src/meh.js') },
      { level: 'warning', locations: at('src/meh.js') },
    ];
    const reading = await report(sarif({ tool: { driver: { rules } }, results }));
    expect(reading.findings).toEqual([{ kind: 'diagnostic', file: 'src/bad.js', line: 2, message: 'bad (strict)' }]);
  });

  test('no results pass, and a tool that did not finish fails', async () => {
    expect(isGreen(await report(sarif({ results: [] })))).toBe(true);
    expect(isGreen(await report(sarif({ invocations: [{ executionSuccessful: false }] })))).toBe(false);
  });
});

test('a configured report from before the check is no evidence, and other files beside it stay', async () => {
  const place = placeFor(SAMPLE);
  fs.writeFileSync(path.join(place.root, 'old.xml'), GREEN);
  fs.writeFileSync(path.join(place.root, 'pom.xml'), '<project/>');
  const reading = await replay({ ...SAMPLE, report: '*.xml' }, { failed: false, log: [], files: {} }, place);
  expect(reading.findings[0].message).toContain('wrote no report');
  expect(fs.existsSync(path.join(place.root, 'pom.xml'))).toBe(true);
});

test('a large log is cut down to a size that still holds the one real failure', async () => {
  const noise = (from) => Array.from({ length: 30_000 }, (_, n) => `step ${from + n}: no error in module ${n}`);
  const log = [...noise(0), 'FATAL: the ledger does not balance', ...noise(30_000)];
  const { findings } = await replay(SAMPLE, { failed: true, log, files: {} });
  expect(findings).toEqual([{ kind: 'unread', message: expect.stringContaining('the ledger does not balance') }]);
  expect(findings[0].message.length).toBeLessThan(2500);
});

test('what looks like a diagnostic in a check that passes is none', async () => {
  const { findings } = await replay(SAMPLE, { failed: false, log: ['src/bad.js:2:1: error: expected'], files: {} });
  expect(findings).toEqual([]);
});

describe('passes that a runner only counts', () => {
  const result = (failed: string[], unnamed: number, more = []) => ({
    exit: failed.length + more.length > 0 ? 1 : 0,
    runners: ['jest'],
    unnamed,
    tests: failed.map((name) => ({ name, status: 'failed' })),
    findings: [...failed.map((name) => ({ kind: 'test', test: name })), ...more],
  });
  const passed = ({ tests }) => tests.filter(({ status }) => status === 'passed').map(({ name }) => name);

  test('a test that is no longer named as failing has passed', () => {
    const start = withPassesListed(undefined, result(['a', 'b'], 2));
    expect(passed(withPassesListed(start, result(['b'], 3)))).toEqual(['a', ...passed(start)]);
  });

  test('no more tests pass than the runner counted', () => {
    const start = withPassesListed(undefined, result(['a'], 2));
    expect(passed(withPassesListed(start, result([], 2)))).toHaveLength(2);
  });

  test('with no count, a crash does not make a test pass', () => {
    const start = withPassesListed(undefined, result(['a'], 0));
    expect(passed(withPassesListed(start, result([], 0)))).toEqual(['a']);
    expect(passed(withPassesListed(start, result([], 0, [{ kind: 'load' }])))).toEqual([]);
  });
});

test.each([
  ['1..2\nok 1 - a\nok 5 - b', false],
  ['1..2\nok 1 - a\nok 2 - b\nnot ok 3 - c', false],
  ['TAP version 13\n1..2\nok 2 - a\nok 2 - b', false],
  ['TAP version 13\n1..2\nok 2 - b\nok 1 - a', true],
])('the TAP %j passes: %s, in a report and in a log', async (text, green) => {
  expect(isGreen(await report(`${text}\n`))).toBe(green);
  expect(isGreen(await replay(SAMPLE, { failed: false, log: text.split('\n'), files: {} }))).toBe(green);
});

test('other output after a whole TAP stream is no test', async () => {
  const log = ['ok 1 - a', '1..1', 'ok 12 files linted'];
  expect(isGreen(await replay(SAMPLE, { failed: false, log, files: {} }))).toBe(true);
});
