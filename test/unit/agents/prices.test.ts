import { expect, test } from 'vitest';
import { budgetTokens, loadPrices } from '../../../src/agents/shared/prices.ts';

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
  expect(priceOf(model, use)).toEqual({
    costUsd: expect.closeTo((1000 * 3 + 10_000 * 0.3 + 2000 * 3.75 + 100 * 15) / 1e6, 9),
  });
});

test.each([
  ['claude-next-9', undefined, 'claude-opus-4-1'],
  ['gpt-9-next', undefined, 'o1'],
  ['gemini-9-next', undefined, 'gemini-4-argon'],
  ['gateway/google/gemini-9-next', 'anthropic', 'gemini-4-argon'],
  ['home-made', 'anthropic', 'claude-opus-4-1'],
  ['home-made', 'google', 'gemini-4-argon'],
  [undefined, 'google', 'gemini-4-argon'],
  ['home-made', undefined, 'claude-opus-4-1'],
  ['vendor/', 'openai', 'o1'],
] as const)(
  'the unknown model %s, in the CLI of %s, is estimated at the rate of %s',
  async (model, vendor, mostExpensive) => {
    const { costUsd } = priceOf(mostExpensive, use);
    expect((await loadPrices(vendor))(model, use)).toEqual({ costUsd, estimatedUsd: costUsd });
  },
);
