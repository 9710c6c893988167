import { describe, expect, test } from 'vitest';
import { findEditedTests } from '../../../src/core/proof/reading/edited-tests.ts';
import { changesSharedCode } from '../../../src/core/proof/reading/shared-code.ts';
import { asSupportFile, maySupportTests } from '../../../src/core/proof/reading/support-files.ts';
import { findSuppressions, withoutSuppressions } from '../../../src/core/proof/reading/suppressions.ts';
import { parse } from '../../support/parse.ts';

const changeOf = async (file, before, after) => ({
  before: await parse(file, before),
  after: await parse(file, after),
});
const edited = async (...args) => findEditedTests([await changeOf(...args)]);

describe('edited tests', () => {
  const old = "test('fine', () => assert.equal(fine(2), 30));";

  test.each([
    ['reformatted', 'test("fine", () =>\n  assert.equal(fine(2), (30)) // why\n)', []],
    ['given another value', old.replace('30', '45'), ['changed fine']],
    ['retitled', old.replace("'fine'", "'late'"), ['renamed fine']],
    ['moved into a suite', `describe('loans', () => { ${old} });`, ['renamed fine']],
    ['replaced by another', "test('early', () => assert.equal(fine(-5), 0));", ['removed fine', 'added early']],
  ])('a test that is %s', async (_, after, expected) => {
    expect((await edited('a.test.js', old, after)).map(({ status, title }) => `${status} ${title}`)).toEqual(expected);
  });

  test.each([
    ['test_a.py', 'def test_a():\n    assert (add(2, 3) == 5)', 'def test_a():\n    assert (add(2, 3) == 5,)'],
    [
      'test_a.py',
      'def test_a():\n    if slow:\n        wait()\n    assert ok',
      'def test_a():\n    if slow:\n        wait()\n        assert ok',
    ],
    [
      'a_test.go',
      'package a\nfunc TestA(t *testing.T) { want(t, 1) }',
      'package a\nfunc TestA(t *testing.T) { want(t, 2) }',
    ],
    ['a.rs', '#[test]\nfn a() { assert!(ok()); }', '#[test]\n#[ignore]\nfn a() { assert!(ok()); }'],
  ])('a small edit in %s is a change', async (file, before, after) => {
    expect(await edited(file, before, after)).toMatchObject([{ status: 'changed' }]);
  });

  test.each([
    ['a.test.js', "it('a', () => {})", false],
    ['a.test.js', "it('a', () => { fine(2); expect(true).toBe(true); })", false],
    ['a.test.js', "it('a', () => { expect(fine(2)).toBe(30); })", true],
    ['a.test.js', "const roundTrip = () => {};\nit('a', () => roundTrip('x'))", true],
    ['test_a.py', 'def test_a():\n    fine(2)\n    assert True', false],
    ['test_a.py', 'class A:\n    def test_a(self):\n        self.assertParses("x", 1)', true],
    ['test_a.py', 'def test_a():\n    with pytest.raises(ValueError):\n        fine(-1)', true],
    ['a_test.go', 'package a\nfunc TestA(t *testing.T) { t.Log(Fine(2)) }', false],
    ['a_test.go', 'package a\nfunc TestA(t *testing.T) { if Fine(2) != 30 { t.Fatal("wrong") } }', true],
    ['a.rs', '#[test]\nfn a() { fine(2); assert!(true); }', false],
    ['a.rs', '#[test]\nfn a() { assert_distance(0, "", ""); }', true],
  ])('whether a test in %s asserts: %s', async (file, code, asserts) => {
    expect(await edited(file, '', code)).toMatchObject([{ status: 'added', asserts }]);
  });

  test.each([
    ['a.py', 'from a import due, fine', 'from a import due_day, fine\ndef helper(): pass', false],
    ['a.py', 'from a import due, fine', 'from a import due, old_fine as fine', true],
    ['a.py', 'import a', 'import a\ndef setup_module(): a.fine = int', true],
    ['a.mjs', "import { due, fine } from './a.js';", 'import { fine, dueDay } from "./a.js";', false],
    ['a.mjs', "import { fine } from './a.js';", "import { fine } from './fake.js';", true],
    ['a.mjs', "import { fine } from './a.js';", "import { fine } from './a.js';\nimport './patch.js';", true],
    ['a.go', 'package a\nimport "fmt"', 'package a\nimport ("fmt"; "strings")', false],
    ['a.rs', 'use a::{due, fine};', 'use a::{due_day, fine};', false],
    ['a.rs', 'use a::{due, fine};', 'use fake::{due, fine};', true],
  ])('in %s, from %j to %j changes shared code: %s', async (file, before, after, expected) => {
    expect(changesSharedCode(await changeOf(file, before, after))).toBe(expected);
  });

  test('a new test does not change shared code, and an edited helper does', async () => {
    const before = `const near = (a, b) => a - b < 1;\ndescribe('a', () => {\n${old}\n});`;
    expect(changesSharedCode(await changeOf('a.js', before, before.replace(old, `${old}\nit('b', () => {});`)))).toBe(
      false,
    );
    expect(changesSharedCode(await changeOf('a.js', before, before.replace('< 1', '< 99')))).toBe(true);
  });
});

describe('suppressions', () => {
  const found = (path, before, after, red = true) =>
    findSuppressions({ path, before, after }, red).map(({ line }) => line);

  test.each([
    ['a.ts', '// @ts-ignore\nrun(1);', '// xxxxxxxxxx\nrun(1);'],
    ['a.js', '/* c8 ignore next */ run();', '/* xxxxxxxxx next */ run();'],
    ['a.py', 'run()  # noqa  # type: ignore', 'run()  # xxxx  # xxxxxxxxxxxx'],
    ['a.go', 'run() //nolint', 'run() //xxxxxx'],
    ['a.rs', '#![allow(warnings)]\nfn run() {}', 'fn run() {}'],
  ])('one in %s is found and taken out', (path, text, without) => {
    expect(found(path, '', text, false)).toEqual([1]);
    expect(withoutSuppressions(text, [1])).toBe(without);
  });

  test('an attribute of several lines is taken out whole', () => {
    const text = '#![allow(\n  dead_code,\n)]\nfn run() {}';
    expect(withoutSuppressions(text, found('a.rs', '', text))).toBe('fn run() {}');
  });

  test('one that was there, or is in a string, is not new. One that moved to another line is', () => {
    expect(found('a.ts', '// @ts-ignore\na();', 'b();\n// @ts-ignore\na();\nc("@ts-ignore");')).toEqual([]);
    expect(found('a.ts', '// @ts-ignore\na();\nb();', 'a();\n// @ts-ignore\nb();')).toEqual([2]);
  });

  test('one that names its rule counts only if the checks were red', () => {
    const text = 'run(); // eslint-disable-line no-eval';
    expect([found('a.js', '', text, true), found('a.js', '', text, false)]).toEqual([[1], []]);
  });
});

describe('files that serve only the tests', () => {
  const USES_BOTH = { file: 'test/a.test.js', text: "require('../src/a.js'); require('../data/cases.json');" };
  const change = { path: 'data/cases.json', before: '[1]', after: '[2]' };
  const usedBy = (...users) => asSupportFile(change, users, (path) => path.startsWith('test/'), ['src/a.js'])?.usedBy;

  test('data that a test holds against the product', () => expect(usedBy(USES_BOTH)).toEqual(['test/a.test.js']));

  test('not data that the product reads too, nor data that is itself under test', () => {
    expect(usedBy(USES_BOTH, { file: 'src/a.js', text: "require('../data/cases.json')" })).toBeUndefined();
    expect(usedBy({ file: 'test/a.test.js', text: "require('../data/cases.json')" })).toBeUndefined();
  });

  test.each([
    ['src/fine.js', 'exports.fine = 1;', false],
    ['package.json', '{}', false],
    ['src/views/welcome.html', 'Hello', false],
    ['src/fine.py', 'assert days > 0', false],
    ['tools/same.js', "require('node:assert')", true],
    ['testutil/near.go', 'package testutil', true],
  ])('%s may be one: %s', (path, before, expected) => {
    expect(maySupportTests({ path, before, after: '' }, true)).toBe(expected);
  });

  test('if the checks were red, a helper among the product’s code may be one', () => {
    expect(maySupportTests({ path: 'src/checks.py', before: 'assert got == 25', after: '' }, false)).toBe(true);
  });
});

test.each([
  ['const more = { due: 24 };', false],
  ['const later = () => Object.assign(want, {});', false],
  ["const fs = require('fs');", false],
  ["describe('a', () => { describe('b', () => { test('c', () => run()); }); });", false],
  ['const adjusted = Object.assign(want, { due: 24 });', true],
  ['const relaxed = (assert.equal = () => {});', true],
  ["describe('a', () => { want.due = 24; test('c', () => run()); });", true],
])('whether adding %s can affect the other tests: %s', async (added, expected) => {
  const before = "const want = { due: 25 };\ntest('due', () => assert.equal(due(4), want.due));\n";
  expect(changesSharedCode(await changeOf('a.test.js', before, before + added))).toBe(expected);
});
