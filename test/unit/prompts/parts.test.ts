import { describe, expect, test } from 'vitest';
import { diffOf } from '../../../src/runs/prompts/diff.ts';
import { failureList } from '../../../src/runs/prompts/failures.ts';

describe('failures', () => {
  const failure = (name, more) => ({
    check: 'npm test -- --reporter tap',
    kind: 'test',
    test: name,
    file: 'a.test.js',
    ...more,
  });

  test('with one cause are said once, and so is their check', () => {
    const many = Array.from({ length: 24 }, (_, at) =>
      failure(`case ${at}`, {
        expected: `'x${at}'`,
        actual: 'undefined',
        message: `expected undefined to equal 'x${at}'`,
      }),
    );
    const text = failureList([...many, failure('other', { message: 'ReferenceError: parse is not defined' })], 25);
    expect(text.match(/npm test|x0|23 more like it|ReferenceError/g)).toEqual([
      'npm test',
      'x0',
      '23 more like it',
      'ReferenceError',
    ]);
    expect(text.length).toBeLessThan(1000);
  });

  test('keep what their message says beside the values', () => {
    const text = failureList(
      [failure('a', { expected: '3', actual: '4', message: 'VAT for Norway: expected 4 to equal 3' })],
      1,
    );
    expect(text).toContain('message: VAT for Norway');
  });
});

describe('a diff', () => {
  const code = (from, to, indent = '') => Array.from({ length: to - from }, (_, at) => `${indent}step(${from + at});`);
  const part = (file, side, lines) =>
    `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n${lines.map((line) => `${side}${line}\n`).join('')}`;
  const shown = (...parts) => diffOf(parts.join(''), 'base', 10_000).join('\n');

  test('names moved code, and shows the line in it that changed', () => {
    const text = shown(
      part('old.js', '-', code(0, 900, '  ')),
      part('new.js', '+', code(0, 900).with(400, 'cheat();')),
    );
    expect(text).toContain(
      '+step(0);\n~ this line and the next 399 were moved here unchanged from old.js\n+cheat();\n',
    );
    expect(text).toContain('-  step(400);\n');
    expect(text.length).toBeLessThan(700);
  });

  test('does not call code unchanged whose nesting has changed', () => {
    const text = shown(part('a.py', '-', code(0, 8)), part('b.py', '+', [...code(0, 4), ...code(4, 8, '    ')]));
    expect(text).not.toContain('~');
  });

  test('shows the start of a file that is too long, and little of a lockfile', () => {
    const text = shown(
      part('package-lock.json', '+', code(0, 600)),
      part('big.js', '+', code(1000, 9000)),
      part('z.js', '+', ['last']),
    );
    for (const words of ['+step(1500);', '+last', 'Not shown in full: package-lock.json and big.js'])
      expect(text).toContain(words);
    expect(text).not.toContain('+step(500);');
    expect(text.length).toBeLessThan(10_300);
  });
});
