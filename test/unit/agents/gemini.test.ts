import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gemini } from '../../../src/agents/gemini/adapter.ts';
import { startCall, summarize } from '../../agents/fixtures/replay.ts';

const PRO = 'gemini-2.5-pro';
const reply = (id: string, model = PRO) =>
  `${JSON.stringify({ id, model, tokens: { input: 1400, cached: 400, total: 1450 } })}\n`;
const stats = (replies: number) => ({
  input_tokens: 1400 * replies,
  cached: 400 * replies,
  total_tokens: 1450 * replies,
});
const result = (models: object) => ({ type: 'result', status: 'success', stats: { models } });

async function session() {
  const call = await startCall(gemini);
  const file = path.join(call.env.GEMINI_CLI_HOME, '.gemini/tmp/worktree/chats/session.jsonl');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  return { ...call, write: (text: string) => fs.appendFileSync(file, text) };
}

test('counts each saved reply once, and the totals add only what is missing', async () => {
  const call = await session();
  call.write(reply('a') + reply('a') + reply('b').slice(0, 30));
  expect(call.polled()).toMatchObject({ tokens: 1050, costUsd: expect.closeTo(0.0018, 8) });
  call.write(reply('b').slice(30));
  expect(call.feed([result({ [PRO]: stats(2), 'gemini-2.5-flash': stats(1) })])).toMatchObject({
    tokens: 2100,
    warnings: [],
  });
});

test('does not count twice a model that the totals call by another name', async () => {
  const call = await session();
  call.write(reply('a') + reply('b'));
  expect(call.feed([result({ 'gemini-2.5-flash': stats(1), [`${PRO}-001`]: stats(2) })]).tokens).toBe(3150);
});

test('warns when it saw no usage until the end, and when a model has no price', async () => {
  const { tokens, costUsd, warnings } = (await session()).feed([result({ 'home-made': stats(1) })]);
  expect([tokens, costUsd]).toEqual([1050, expect.closeTo((1000 * 4 + 400 * 0.2 + 50 * 20) / 1e6, 9)]);
  expect(warnings).toEqual([expect.stringContaining('no price'), expect.stringContaining('only between')]);
});

test.each([
  [400, 'API key not valid. Please pass a valid API key.', { kind: 'auth' }],
  [400, 'The input is too long', { kind: 'other' }],
  [403, 'Denied', { kind: 'auth' }],
  [429, 'Quota. Please retry in 41.5s.', { kind: 'rate-limit', retryAfterMs: 41_500 }],
  [429, 'You have exhausted your daily quota on this model.', { kind: 'rate-limit' }],
  [500, 'The proxy said 429: API key not valid', { kind: 'other' }],
])('takes HTTP %i, "%s", from the exit code', async (status, message, failure) => {
  const call = await startCall(gemini);
  call.feed([{ type: 'result', status: 'error', error: { message: `[API Error: ${message}]\nSome advice.` } }]);
  expect(summarize(call.exited(status % 256)).failure).toEqual({ ...failure, message });
});

test('does not take an exit without a result for success', async () => {
  const call = await startCall(gemini);
  expect(summarize(call.exited(0)).failure?.kind).toBe('other');
  call.feed([result({})]);
  expect(call.exited(0)).toEqual([]);
});

test("takes the user's login, saved key and model, and leaves their hooks and servers", async () => {
  const own = { model: { name: PRO }, hooks: { SessionStart: [] }, mcpServers: { mine: { command: 'mine' } } };
  const { env } = await startCall(gemini, {}, (root) => {
    fs.mkdirSync(`${root}/home/.gemini`);
    fs.writeFileSync(`${root}/home/.gemini/settings.json`, `/* Mine */ ${JSON.stringify(own)}`);
    fs.writeFileSync(`${root}/home/.gemini/.env`, 'GEMINI_API_KEY=made-up\nOTHER=1');
    fs.writeFileSync(`${root}/home/.gemini/oauth_creds.json`, 'LOGIN');
  });
  const read = (name: string) => fs.readFileSync(path.join(env.GEMINI_CLI_HOME, '.gemini', name), 'utf8');
  expect([env.GEMINI_API_KEY, env.OTHER, read('oauth_creds.json')]).toEqual(['made-up', undefined, 'LOGIN']);
  expect(JSON.parse(read('settings.json'))).toMatchObject({
    model: { name: PRO },
    security: { auth: { selectedType: 'gemini-api-key' } },
  });
  expect(read('settings.json')).not.toMatch(/SessionStart|mine/);
});
