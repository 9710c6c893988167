import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { copilot } from '../../../src/agents/copilot/adapter.ts';
import { startCall, summarize } from '../../agents/fixtures/replay.ts';
import { tempFolder } from '../../support/project.ts';

const MODEL = 'claude-sonnet-4.6';
const USAGE = { inputTokens: 1600, outputTokens: 50, cacheReadTokens: 400, cacheWriteTokens: 200 };
const RECORD = { type: 'session.usage_record', data: { usage: { model: MODEL, ...USAGE } } };
const said = (content: string) => ({ type: 'assistant.message', data: { content } });
const failed = (data: object) => ({ type: 'session.error', data: { message: 'No', ...data } });
const result = (exitCode: number) => ({ type: 'result', exitCode });

function totals(outputTokens: number) {
  return { type: 'session.shutdown', data: { modelMetrics: { [MODEL]: { usage: { ...USAGE, outputTokens } } } } };
}

function save(home: string | undefined, line: object) {
  const folder = path.join(String(home), 'session-state', 'one');
  fs.mkdirSync(folder, { recursive: true });
  fs.appendFileSync(path.join(folder, 'events.jsonl'), `${JSON.stringify(line)}\n`);
}

function userFolder(files: Record<string, object>) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    fs.writeFileSync(path.join(folder, name), `// A comment\n${JSON.stringify(content)}`);
  }
  return folder;
}

test('counts each response once, and at the end only what the totals add', async () => {
  const call = await startCall(copilot);
  expect(call.polled().tokens).toBe(0);
  save(call.env?.COPILOT_HOME, RECORD);
  expect(call.polled()).toMatchObject({ tokens: 1250, costUsd: expect.closeTo(0.00462, 8) });
  expect(call.polled().tokens).toBe(0);
  save(call.env?.COPILOT_HOME, totals(80));
  expect(call.polled()).toMatchObject({ tokens: 30, warnings: [] });
});

test('warns if usage shows only in the totals', async () => {
  const call = await startCall(copilot);
  save(call.env?.COPILOT_HOME, totals(50));
  expect(call.polled()).toMatchObject({ tokens: 1250, warnings: [expect.stringContaining('only between')] });
});

test.each([
  [{ errorType: 'authentication', statusCode: 401 }, 'auth'],
  [{ errorType: 'quota' }, 'auth'],
  [{ errorType: 'rate_limit' }, 'rate-limit'],
  [{ errorType: 'query', statusCode: 400, message: '400 Your credit balance is too low' }, 'auth'],
  [{ errorType: 'query', statusCode: 500 }, 'other'],
])('takes %j for %s', async (data, kind) => {
  const call = await startCall(copilot);
  expect(call.feed([failed(data), result(1)])).toMatchObject({ failure: { kind }, finished: false });
});

test('an error from which Copilot recovers does not fail the call', async () => {
  const call = await startCall(copilot, { answerSchema: {} });
  const read = call.feed([failed({ errorType: 'rate_limit' }), said('{"winner":2}'), result(0)]);
  expect(read).toMatchObject({ failure: undefined, answers: [{ winner: 2 }], finished: true });
});

test.each([
  ['Error: No authentication information found.', 'auth'],
  ['Error: Classic Personal Access Tokens (ghp_) are not supported by Copilot.', 'auth'],
  ['  Failed to fetch OAuth user login (401): GitHub returned: Bad credentials', 'auth'],
  ['  Failed to fetch PAT user login: network fetch failed: request failed', 'other'],
  ['Error: Authentication token found but could not be validated.', undefined],
])('takes "%s" on stderr for %s', async (line, kind) => {
  expect(summarize((await startCall(copilot)).readError?.(line) ?? []).failure?.kind).toBe(kind);
});

test('a command that is repeated shows the same output', async () => {
  const lines = ['0', '1'].flatMap((toolCallId) => [
    { type: 'tool.execution_start', data: { toolCallId, toolName: 'bash', arguments: { command: 'ls' } } },
    {
      type: 'tool.execution_complete',
      data: {
        toolCallId,
        success: true,
        result: { content: `a\n<shellId: ${toolCallId} completed with exit code 0>` },
      },
    },
  ]);
  const ran = { command: 'ls', output: 'a\n<completed with exit code 0>' };
  expect((await startCall(copilot)).feed(lines).ran).toEqual([ran, ran]);
});

test('a call’s home has the user’s login and model, and no trust, plugins or hooks', async () => {
  const login = { lastLoggedInUser: { login: 'someone' }, authTokens: { someone: { token: 'made-up' } } };
  const COPILOT_HOME = userFolder({
    'config.json': { ...login, trustedFolders: ['/'], installedPlugins: [{ name: 'mine' }] },
    'settings.json': { model: 'gpt-5.5', hooks: { sessionStart: [] }, disableAllHooks: false },
  });
  const { env } = await startCall(copilot, { env: { HOME: COPILOT_HOME, COPILOT_HOME } });
  const own = (name: string) => JSON.parse(fs.readFileSync(path.join(String(env?.COPILOT_HOME), name), 'utf8'));
  expect(own('config.json')).toEqual(login);
  expect(own('settings.json')).toMatchObject({ model: 'gpt-5.5', disableAllHooks: true });
  expect(own('settings.json')).not.toHaveProperty('hooks');
});

test.each([true, false])('pawl’s sandbox replaces Copilot’s own if that is on: %s', (enabled) => {
  const COPILOT_HOME = userFolder({ 'settings.json': { sandbox: { enabled } } });
  expect(copilot.needs({ HOME: COPILOT_HOME, COPILOT_HOME }).sandboxed).toBe(enabled);
});

const OWN_PROVIDER = { COPILOT_PROVIDER_BASE_URL: 'http://127.0.0.1:1', COPILOT_GITHUB_TOKEN: 'made-up' };

test.each([
  ['key', 'COPILOT_PROVIDER_API_KEY', { ...OWN_PROVIDER, COPILOT_PROVIDER_API_KEY: 'made-up' }, {}],
  ['unknown', 'COPILOT_PROVIDER_BASE_URL', OWN_PROVIDER, {}],
  ['subscription', 'COPILOT_GITHUB_TOKEN', { COPILOT_GITHUB_TOKEN: 'made-up' }, {}],
  ['subscription', 'your Copilot plan', {}, { lastLoggedInUser: { host: 'https://github.com', login: 'someone' } }],
  ['unknown', 'copilot login', { GH_TOKEN: 'made-up' }, {}],
])('is paid by %s: %s', async (payer, paidBy, env, config) => {
  const account = await copilot.account(undefined, { ...env, COPILOT_HOME: userFolder({ 'config.json': config }) });
  expect(account).toMatchObject({ payer, paidBy: expect.stringContaining(paidBy) });
  expect(JSON.stringify(account)).not.toContain('made-up');
});
