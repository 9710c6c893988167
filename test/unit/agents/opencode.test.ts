import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { opencode } from '../../../src/agents/opencode/adapter.ts';
import * as realClock from '../../../src/process/clock.ts';
import { startCall, summarize } from '../../agents/fixtures/replay.ts';

const clock = { ms: 0 };
beforeEach(() => void vi.spyOn(realClock, 'awakeMs').mockImplementation(() => clock.ms));

const TOKENS = { input: 1000, output: 40, reasoning: 10, cache: { read: 400, write: 0 } };
const step = (reason: string, cost = 0) => ({ type: 'step_finish', part: { reason, cost, tokens: TOKENS } });
const asking = (model: string) => `timestamp=t level=INFO message=stream providerID=p modelID=${model} small=false`;
const REFUSED = 'timestamp=t level=ERROR message="stream error" modelID=m error.error="AI_APICallError: Used \\"up\\""';

test.each([
  ['claude-sonnet-4-5', 0.5, 0.5],
  ['claude-sonnet-4-5', 0, expect.closeTo(0.00387, 8)],
  ['home-made', 0, expect.closeTo(0.01935, 8)],
])('prices %s, for which opencode gives %d', async (model, cost, costUsd) => {
  const call = await startCall(opencode);
  expect(call.readError(asking(model))).toEqual([]);
  const spent = call.feed([step('stop', cost)]);
  expect(spent).toMatchObject({ tokens: 1050, costUsd });
  expect(spent.warnings).toHaveLength(model === 'home-made' ? 1 : 0);
});

test.each([
  [[REFUSED], { kind: 'rate-limit', message: 'opencode was told to wait: Used "up"' }],
  [[REFUSED, asking('m')], undefined],
])('a long silence after a failed request is a rate limit, unless it tried again', async (lines, failure) => {
  const call = await startCall(opencode);
  for (const line of lines) call.readError(line);
  clock.ms += 59_000;
  expect(call.polled().failure).toBeUndefined();
  clock.ms += 2000;
  expect(call.polled().failure).toEqual(failure);
});

test.each([
  [400, 'Your credit balance is too low', 'auth'],
  [429, '{"code":"insufficient_quota"}', 'auth'],
  [429, '', 'rate-limit'],
  [500, '', 'other'],
])('takes HTTP %i with the body "%s" for %s', async (statusCode, responseBody, kind) => {
  const error = { name: 'APIError', data: { message: 'No', statusCode, responseBody } };
  expect((await startCall(opencode)).feed([{ type: 'error', error }]).failure).toEqual({ kind, message: 'No' });
});

test('does not take an exit in the middle of the work for success', async () => {
  const call = await startCall(opencode);
  call.feed([step('tool-calls')]);
  expect(summarize(call.exited(0))).toMatchObject({ failure: { kind: 'other' }, finished: false });
});

test.each([
  ['.opencode/plugins/a.js', '', true],
  ['.opencode/plugin/a.ts', '', true],
  ['opencode.jsonc', '{ "plugin": ["a"], } // Ours', true],
  ['.opencode/opencode.json', '{ "plugins": ["a"] }', true],
  ['opencode.json', '{ broken', true],
  ['opencode.jsonc', '{ "$schema": "https://opencode.ai/config.json", "plugin": [], } // Ours', false],
  ['.opencode/plugins/README.md', '', false],
])('on a branch with %s holding `%s`, refuses to start: %s', async (file, text, refused) => {
  const call = await startCall(opencode, {}, (root) => {
    fs.mkdirSync(path.dirname(`${root}/worktree/${file}`), { recursive: true });
    fs.writeFileSync(`${root}/worktree/${file}`, text);
  });
  expect(call.command.includes('opencode')).toBe(!refused);
  if (refused) expect(summarize(call.exited(1)).failure?.message).toContain(file);
});

test('refuses a model without its provider before any work', async () => {
  await expect(opencode.account('sonnet', { HOME: '/nowhere' })).rejects.toThrow('PROVIDER/MODEL');
});

test('needs the variables that its providers name', () => {
  const config = JSON.stringify({ provider: { a: '{env:GATEWAY_KEY}' }, mcp: { b: '{env:OTHER_KEY}' } });
  const { variables } = opencode.needs({ HOME: '/nowhere', OPENCODE_CONFIG_CONTENT: config });
  expect(['GATEWAY_KEY', 'OPENAI_API_KEY', 'OTHER_KEY'].map((name) => variables.test(name))).toEqual([
    true,
    true,
    false,
  ]);
});
