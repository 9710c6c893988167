import { expect, test } from 'vitest';
import { budgetTokens, loadPrices } from '../../src/agents/prices.ts';

const use = { fresh: 1000, cacheRead: 10_000, cacheWrite: 2000, output: 100 };
const priceOf = await loadPrices();

test('a budget counts all but what was read from the cache', () => {
  expect(budgetTokens(use)).toBe(3100);
});

test.each([
  'claude-sonnet-4-5',
  'claude-sonnet-4-5[1m]',
  'anthropic/claude-sonnet-4-5',
  'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
])('each kind of token has its own price under the name %s', (model) => {
  expect(priceOf(model, use)).toBeCloseTo((1000 * 3 + 10_000 * 0.3 + 2000 * 3.75 + 100 * 15) / 1e6, 9);
});

test.each(['home-made', '', 'vendor/'])('the unknown model "%s" has no price, rather than 0', (model) => {
  expect(priceOf(model, use)).toBeUndefined();
});
