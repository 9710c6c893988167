import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { pi } from '../../../src/agents/pi/adapter.ts';
import { startCall } from '../../agents/fixtures/replay.ts';
import { tempFolder } from '../../support/project.ts';

const MODEL = 'claude-sonnet-4-6';
const SETTLED = { type: 'agent_settled' };
const usage = (total = 0) => ({ input: 1000, output: 50, cacheRead: 400, cacheWrite: 0, cost: { total } });
const failed = (errorMessage: string) => reply({ stopReason: 'error', errorMessage });

function reply(more: object = {}) {
  const message = { role: 'assistant', content: [], model: MODEL, usage: usage(), stopReason: 'stop', ...more };
  return { type: 'message_end', message };
}

function userEnv(files: Record<string, object> = {}) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files))
    fs.writeFileSync(path.join(folder, name), JSON.stringify(content));
  return { HOME: folder, PI_CODING_AGENT_DIR: folder };
}

test.each([
  [MODEL, 0.5, 0.5],
  [MODEL, 0, 0.00387],
  ['home-made', 0, 0.01935],
])('prices %s, for which pi gives %d', async (model, given, costUsd) => {
  const spent = (await startCall(pi)).feed([reply({ model, usage: usage(given) })]);
  expect(spent).toMatchObject({ tokens: 1050, costUsd: expect.closeTo(costUsd, 8) });
  expect(spent.warnings).toHaveLength(model === 'home-made' ? 1 : 0);
});

test('counts the requests that shorten the context or warm the cache, and no reply twice', async () => {
  const lines = [
    { ...reply(), type: 'message_start' },
    reply(),
    { ...reply(), type: 'turn_end' },
    { type: 'compaction_end', result: { usage: usage() } },
    { type: 'entry_appended', entry: { type: 'usage', model: MODEL, usage: usage() } },
  ];
  expect((await startCall(pi)).feed(lines).tokens).toBe(3 * 1050);
});

test.each([
  ['401 {"type":"error"}', { kind: 'auth' }],
  ['OpenAI API error (429): {"code":"insufficient_quota"}', { kind: 'auth' }],
  ['{"error":{"code":400,"message":"API key not valid."}}', { kind: 'auth' }],
  ['OAuth refresh failed for anthropic', { kind: 'auth' }],
  ['429 {"type":"error"}', { kind: 'rate-limit' }],
  ['You have hit your ChatGPT usage limit. Try again in ~90 min.', { kind: 'rate-limit', retryAfterMs: 5_400_000 }],
  ['500 {"message":"line 429 is broken"}', { kind: 'other' }],
])('reads the error %s', async (message, failure) => {
  const read = (await startCall(pi)).feed([failed(message), SETTLED]);
  expect(read).toMatchObject({ failure: { ...failure, message }, finished: false });
});

test('a failed request that pi repeats does not fail the call, and its thoughts are no answer', async () => {
  const content = [
    { type: 'text', text: '{"winner":2}' },
    { type: 'thinking', thinking: '{"winner":1}' },
  ];
  const read = (await startCall(pi, { answerSchema: {} })).feed([failed('429 {}'), reply({ content }), SETTLED]);
  expect(read).toMatchObject({ failure: undefined, answers: [{ winner: 2 }], finished: true });
});

test.each(['length', 'toolUse', 'aborted'])('a last reply that stops for %s is no success', async (stopReason) => {
  const read = (await startCall(pi)).feed([reply({ stopReason }), SETTLED]);
  expect(read).toMatchObject({ failure: { kind: 'other' }, finished: false });
});

test('an MCP server’s headers reach pi as plain text, and no command line', async () => {
  const far = { url: 'http://127.0.0.1:1/mcp', headers: { 'X-Secret': '!echo $HOME!' } };
  const { command } = await startCall(pi, { mcp: { far } });
  const extension = [command].flat().find((word) => word.endsWith('servers.js'));
  expect(fs.readFileSync(String(extension), 'utf8')).toContain('"$!echo $$HOME!"');
  expect(String(command)).not.toContain('echo');
});

test.each([
  ['google/gemini-2.5-pro', ['GEMINI_API_KEY']],
  ['mine/home-made', ['MY_SECRET']],
  ['amazon-bedrock/any', ['AWS_SECRET_ACCESS_KEY']],
  [undefined, ['GEMINI_API_KEY', 'OPENAI_API_KEY']],
])('for the model %s, gets the secrets %j', (model, expected) => {
  const { variables } = pi.needs(userEnv({ 'models.json': { providers: { mine: { apiKey: '$MY_SECRET' } } } }), model);
  const names = ['GEMINI_API_KEY', 'OPENAI_API_KEY', 'MY_SECRET', 'AWS_SECRET_ACCESS_KEY', 'GH_TOKEN'];
  expect(names.filter((name) => variables.test(name))).toEqual(expected);
});

const KEY = { ANTHROPIC_API_KEY: 'made-up' };

test.each([
  ['key', 'ANTHROPIC_API_KEY', KEY, {}],
  ['key', 'models.json', KEY, { 'models.json': { providers: { anthropic: { apiKey: 'made-up' } } } }],
  ['key', 'has saved', KEY, { 'auth.json': { anthropic: { type: 'api_key', key: 'made-up' } } }],
  ['subscription', 'your plan', KEY, { 'auth.json': { anthropic: { type: 'oauth', access: 'made-up' } } }],
  ['subscription', 'ANTHROPIC_OAUTH_TOKEN', { ...KEY, ANTHROPIC_OAUTH_TOKEN: 'made-up' }, {}],
  ['unknown', '"anthropic"', {}, {}],
  ['unknown', 'no model is named', KEY, { 'settings.json': {} }],
])('is paid by %s: %s', async (payer, paidBy, env, files) => {
  const home = userEnv({ 'settings.json': { defaultProvider: 'anthropic', defaultModel: MODEL }, ...files });
  const account = await pi.account(undefined, { ...home, ...env });
  expect(account).toMatchObject({ payer, paidBy: expect.stringContaining(paidBy) });
  expect(JSON.stringify(account)).not.toContain('made-up');
});

test('refuses a model with no provider', async () => {
  await expect(pi.account('sonnet', userEnv())).rejects.toThrow('PROVIDER/MODEL');
});
