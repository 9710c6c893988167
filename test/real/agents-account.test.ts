import { expect, test } from 'vitest';
import { loadAgent } from '../../src/agents/load-agent.ts';
import { newPlace } from './support/adapter-call.ts';
import { scriptedClis, writeFiles } from './support/cli.ts';

const NO_KEY = { ANTHROPIC_API_KEY: undefined };
const CLAUDE_PLAN = {
  '.claude/.credentials.json': {
    claudeAiOauth: { accessToken: 'made-up', expiresAt: 4e12, scopes: ['user:inference'], subscriptionType: 'max' },
  },
};
const OPENAI = { '.codex/config.toml': '' };
const tokens = { id_token: 'e30.e30.made-up', access_token: 'made-up', refresh_token: 'made-up' };
const CHATGPT_PLAN = { ...OPENAI, '.codex/auth.json': { auth_mode: 'chatgpt', tokens } };
const NO_GEMINI_KEY = { GEMINI_API_KEY: undefined };
const GEMINI = { '.gemini/settings.json': {} };
const GOOGLE_LOGIN = { '.gemini/settings.json': '// Mine\n{"security":{"auth":{"selectedType":"oauth-personal"}}}' };
const opencodeLogin = (anthropic: object) => ({ '.local/share/opencode/auth.json': { anthropic } });

test.each([
  ['claude', 'key', 'ANTHROPIC_API_KEY', {}, CLAUDE_PLAN],
  ['claude', 'key', 'ANTHROPIC_AUTH_TOKEN', { ...NO_KEY, ANTHROPIC_AUTH_TOKEN: 'made-up' }, {}],
  ['claude', 'key', 'bedrock', { CLAUDE_CODE_USE_BEDROCK: '1', AWS_EC2_METADATA_DISABLED: 'true' }, {}],
  ['claude', 'key', 'apiKeyHelper', NO_KEY, { '.claude/settings.json': { apiKeyHelper: 'echo made-up' } }],
  ['claude', 'subscription', 'Claude plan (max)', NO_KEY, CLAUDE_PLAN],
  ['claude', 'subscription', 'CLAUDE_CODE_OAUTH_TOKEN', { ...NO_KEY, CLAUDE_CODE_OAUTH_TOKEN: 'made-up' }, {}],
  ['claude', 'unknown', 'claude auth login', NO_KEY, {}],
  ['codex', 'key', 'SCRIPTED_KEY', {}, {}],
  ['codex', 'key', 'CODEX_API_KEY', { CODEX_API_KEY: 'made-up' }, CHATGPT_PLAN],
  ['codex', 'key', 'saved by', {}, { ...OPENAI, '.codex/auth.json': { OPENAI_API_KEY: 'made-up' } }],
  ['codex', 'subscription', 'ChatGPT plan', { OPENAI_API_KEY: 'made-up' }, CHATGPT_PLAN],
  ['codex', 'unknown', 'codex login', {}, OPENAI],
  ['gemini', 'key', 'GEMINI_API_KEY', {}, {}],
  ['gemini', 'key', 'GEMINI_API_KEY', NO_GEMINI_KEY, { ...GEMINI, '.gemini/.env': 'GEMINI_API_KEY="made-up"' }],
  ['gemini', 'key', 'Vertex AI', { GOOGLE_GENAI_USE_VERTEXAI: 'true' }, GEMINI],
  ['gemini', 'subscription', 'Google account', {}, GOOGLE_LOGIN],
  ['gemini', 'unknown', 'nobody yet', NO_GEMINI_KEY, GEMINI],
  ['opencode', 'key', 'ANTHROPIC_API_KEY', {}, {}],
  ['opencode', 'key', 'opencode auth login', {}, opencodeLogin({ type: 'api', key: 'made-up' })],
  ['opencode', 'subscription', 'your plan', {}, opencodeLogin({ type: 'oauth', access: 'made-up' })],
  ['opencode', 'unknown', '"anthropic"', NO_KEY, {}],
] as const)('%s is paid by %s: %s', async (cli, payer, paidBy, env, home) => {
  const clis = await scriptedClis(newPlace().root, []);
  writeFiles(clis.env.HOME, home);
  const account = await (await loadAgent(cli)).adapter.account(undefined, { ...clis.env, ...env });
  expect(account).toMatchObject({ payer, paidBy: expect.stringContaining(paidBy) });
  expect(JSON.stringify(account)).not.toContain('made-up');
  expect(clis.model.requests).toEqual([]);
});
