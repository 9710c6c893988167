/** The demo's repository: a parser with three bugs, and four tests of which three fail. */
export const SAMPLE: Record<string, string> = {
  'package.json': `${JSON.stringify({ name: 'durations', private: true, type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/parse.js': String.raw`const SECONDS = { s: 1, m: 60, h: 360 };

/** Seconds from a text such as "1h30m". */
export function parse(text) {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)([smh])/g)) {
    total = parseInt(amount) * SECONDS[unit];
  }
  return total;
}
`,
  'test/parse.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { parse } from '../src/parse.js';

test('reads minutes', () => assert.equal(parse('2m'), 120));
test('reads hours', () => assert.equal(parse('2h'), 7200));
test('adds up the parts', () => assert.equal(parse('1m30s'), 90));
test('reads fractions', () => assert.equal(parse('1.5m'), 90));
`,
};
