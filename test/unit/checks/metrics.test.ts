import { expect, test } from 'vitest';
import { readMetrics } from '../../../src/checks/metrics.ts';

test.each([
  ['score=87\nScore: 87%', 87],
  ['score=80\nScore: 87%', undefined],
  ['{"score":50}\nscore: 97', undefined],
  ['score: 1,250.5', 1250.5],
  ['score: 1,9 s', 1.9],
  ['score: 50\ntarget score: 92', 50],
  ['score: 99\nscore: NaN', undefined],
  ['subscore: 99', undefined],
  ['{"score":50,"audit":{"score":100}}', 50],
])('%j gives %s', (output, value) => {
  const reader = readMetrics(['score']);
  for (const line of output.split('\n')) reader.line(line);
  expect(reader.values().metrics.score).toBe(value);
});
