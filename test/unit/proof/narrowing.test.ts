import { expect, test } from 'vitest';
import { planNarrowing, withOnlyTests } from '../../../src/core/proof/reruns/narrowing.ts';
import { parse } from '../../support/parse.ts';

const sources = (files) => Object.entries(files).map(([file, text]) => ({ file, text }));
const FILES = sources({
  'test/due.test.js': "require('./shared.test.js');\ntest('due date', () => {});",
  'test/shared.test.js': "test('shared', () => {});",
  'test/fine.test.js': "test('fine', () => {});",
  'test/listed.js': "test('listed', () => {});",
  'test/helper.js': 'exports.near = () => {};',
});

test('other test files go, unless something needs them', () => {
  expect(planNarrowing(FILES, 'node test/listed.js', [{ name: 'loans > due date' }])).toEqual({
    remove: ['test/fine.test.js'],
    trim: [
      { file: 'test/due.test.js', keep: ['loans > due date'] },
      { file: 'test/shared.test.js', keep: [] },
      { file: 'test/listed.js', keep: [] },
    ],
  });
});

test('the files that use a chosen file can be chosen with it', () => {
  expect(planNarrowing(FILES, '', [{ file: 'test/shared.test.js', withUsers: true }])).toEqual({
    remove: ['test/fine.test.js', 'test/listed.js'],
    trim: [],
  });
});

test('the files of a Go package stay together', () => {
  const files = sources({ 'a/x_test.go': 'func TestX(', 'a/y_test.go': 'func TestY(', 'b/z_test.go': 'func TestZ(' });
  expect(planNarrowing(files, '', [{ name: 'TestX > empty' }])?.remove).toEqual(['b/z_test.go']);
});

test('a test that cannot be found cannot be run alone', () => {
  expect(planNarrowing(FILES, '', [{ name: 'made at run time' }])).toBeUndefined();
});

test.each([
  ['a.js', 'a > keep', "it('keep', () => {}); it('é', () => {});", "it('keep', () => {}); it.skip('é', () => {});"],
  ['a.js', 'inner', "test('a', (t) => { t.test('inner', () => {}); t.test('b', () => {}); });", undefined],
  ['a.js', 'case 1', 'it(`case ${n}`, () => {}); it("other", () => {});', undefined],
  ['a.py', 'test_a[1-2]', 'def test_a(): pass\ndef test_ab(): pass', 'def test_a(): pass\ndef xest_ab(): pass'],
  [
    'a.go',
    'TestA',
    'package a\nfunc TestA() {}\nfunc TestB() {}\nfunc TestMain() {}',
    'package a\nfunc TestA() {}\nfunc XestB() {}\nfunc TestMain() {}',
  ],
  [
    'a.rs',
    'tests > a',
    '  #[test]\n  fn a() {}\n  #[test]\n  fn b() {}',
    '  #[test]\n  fn a() {}\n  #[test]\n  #[ignore]\n  fn b() {}',
  ],
])('in %s, all but "%s" are switched off', async (file, keep, text, expected) => {
  expect(withOnlyTests(await parse(file, text), [keep])).toBe(expected ?? text);
});
