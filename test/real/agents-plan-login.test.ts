// Anthropic has announced that `claude --print` will default to bare mode, which ignores a plan's login. These tests
// fail on the first pinned version that does so.
import { describe, expect, test } from 'vitest';
import { callAdapter } from './support/adapter-call.ts';
import { PLAN_LOGIN } from './support/cli.ts';
import { DONE } from './support/goal.ts';

const SAVED_TOKEN = 'sk-ant-oat01-made-up-and-saved';
const SAVED_LOGIN = {
  '.claude/.credentials.json': {
    claudeAiOauth: { accessToken: SAVED_TOKEN, expiresAt: 4e12, scopes: ['user:inference'], subscriptionType: 'max' },
  },
};

describe.each([
  ['`claude auth login`', SAVED_TOKEN, { ANTHROPIC_API_KEY: undefined }, SAVED_LOGIN],
  ['CLAUDE_CODE_OAUTH_TOKEN', PLAN_LOGIN.CLAUDE_CODE_OAUTH_TOKEN, PLAN_LOGIN, {}],
])('with no API key, and a plan’s login from %s', (_, token, env, home) => {
  test.each([
    ['as pawl starts it', {}],
    ['even if pawl was started in bare mode', { CLAUDE_CODE_SIMPLE: '1' }],
  ])('Claude Code reaches the model with that login, %s', async (_, inherited) => {
    const call = await callAdapter('claude', [DONE], { env: { ...env, ...inherited }, home });
    expect(call.failure, 'Claude Code no longer uses a plan’s login with --print').toBeUndefined();
    expect(call.model.requests).toHaveLength(1);
    expect(call.model.requests[0].headers.authorization).toBe(`Bearer ${token}`);
    expect(call.model.requests[0].headers).not.toHaveProperty('x-api-key');
  });

  test('with --bare it reaches no model, and pawl says why', async () => {
    const call = await callAdapter('claude', [DONE], { env, home, alter: (command) => [...command, '--bare'] });
    expect(call.model.requests).toEqual([]);
    expect(call.failure).toEqual({ kind: 'auth', message: expect.stringMatching(/^Not logged in.*bare mode/) });
  });
});
