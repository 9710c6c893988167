import { expect, test } from 'vitest';
import { findOwners } from '../../../src/core/forge/codeowners.ts';

test.each([
  ['README.md', '@all'],
  ['src/deep/a.js', '@js @also'],
  ['docs/a.md', '@docs'],
  ['docs/deep/a.md', '@all'],
  ['vendor/a.js', ''],
  ['my files/a.md', '@spaces'],
  ['a.go', '@shop/go-team me@example.com'],
])('the owner of %s is "%s"', (file, owners) => {
  const codeowners =
    '\uFEFF# Owners\r\n* @all\r\n*.js @js @also # both\r\ndocs/* @docs\r\n/vendor/\r\nmy\\ files/ @spaces\n*.go\t@shop/go-team me@example.com';
  expect(findOwners(codeowners, file).join(' ')).toBe(owners);
});

test.each([
  ['/*', ['a.js'], ['src/a.js']],
  ['build/', ['build/a', 'src/build/a'], ['build', 'bin/build']],
  ['/*/', ['src/a.js'], ['a.js']],
  ['**/logs/*', ['logs/a', 'app/logs/a'], ['app/logs/old/a']],
  ['docs/**', ['docs/a', 'docs/b/c'], ['docs']],
  ['docs/**/', ['docs/a', 'docs/b/c'], ['docs']],
  ['docs/**/*', ['docs/a', 'docs/b/c'], ['src/docs/a']],
  ['app/[id]/', ['app/[id]/page.tsx'], ['app/i/page.tsx']],
  ['app/\\[id\\]/', ['app/[id]/page.tsx'], ['app/i/page.tsx']],
  ['app/(shop)/', ['app/(shop)/page.tsx'], ['app/shop/page.tsx']],
  ['*.{js,ts}', [], ['a.js']],
  ['why\\?', ['why?'], ['whys']],
  ['Docs/', ['Docs/a'], ['docs/a']],
  ['!docs/', [], ['docs/a', 'src/a', '!docs/a']],
  ['\\#a', [], ['#a']],
])('%s owns %j and not %j', (pattern, owned, others) => {
  expect([...owned, ...others].filter((file) => findOwners(`${pattern} @one`, file).length > 0)).toEqual(owned);
});

test.each(['src/ alice', 'src/ @alice, @bob'])('the faulty line "%s" is skipped', (line) => {
  expect(findOwners(`* @all\n${line}`, 'src/a.js')).toEqual(['@all']);
});
