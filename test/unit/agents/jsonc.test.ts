import { expect, test } from 'vitest';
import { parseJsonc } from '../../../src/agents/shared/jsonc.ts';

test.each([
  ['{ /* a */ "url": "https://a//b", "list": [1,], } // b', { url: 'https://a//b', list: [1] }],
  ['{ "plugin": [] "other": 1 }', undefined],
  ['{ "plugin": [] } {}', undefined],
  ['', undefined],
])('%j is read as %j', (text, value) => {
  expect(parseJsonc(text)).toEqual(value);
});

test('text that is nested too deeply is unreadable, and does not throw', () => {
  expect(parseJsonc('['.repeat(500_000))).toBeUndefined();
});
