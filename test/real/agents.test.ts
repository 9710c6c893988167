import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callAdapter } from './support/adapter-call.ts';
import { BAD_KEY, CLIS, noCredit, PLAN_LOGIN, usageLimit } from './support/cli.ts';
import { TOKENS_A_REPLY } from './support/model.ts';

const PRICED = { claude: 'claude-sonnet-4-5', codex: 'gpt-5.5' };
const COST_A_REPLY = { claude: 0.00387, codex: 0.0067 };
const answerSchema = {
  type: 'object',
  properties: { verdict: { type: 'string', enum: ['approve', 'reject'] } },
  required: ['verdict'],
  additionalProperties: false,
};

describe.each(CLIS)('%s', (cli) => {
  test('edits, runs commands and reports what it spent', async () => {
    const script = [
      { text: 'Writing.', write: { path: 'new.txt', content: 'made\n' } },
      { shell: 'cat new.txt' },
      { text: 'Done.' },
    ];
    const call = await callAdapter(cli, script, { request: { argument: PRICED[cli] }, fixture: 'work' });
    expect(call).toMatchObject({
      exit: { code: 0 },
      said: ['Writing.', 'Done.'],
      doing: [expect.stringMatching(/^(Write|Edit) new\.txt$/), '$ cat new.txt'],
      ran: [{ command: 'cat new.txt', output: 'made' }],
      edits: 1,
      tokens: 3 * TOKENS_A_REPLY,
      costUsd: expect.closeTo(3 * COST_A_REPLY[cli], 8),
      answers: [],
      warnings: [],
      failure: undefined,
      finished: true,
    });
  });

  test('counts what a sub-agent spends', async () => {
    const input = { description: 'Look', prompt: 'Look around.', subagent_type: 'general-purpose' };
    const codexCalls = [
      { name: 'spawn_agent', namespace: 'collaboration', input: { task_name: 'look', message: 'Look around.' } },
      { name: 'wait_agent', namespace: 'collaboration', input: { timeout_ms: 60_000 } },
    ];
    const script =
      cli === 'claude'
        ? [{ call: { name: 'Agent', input } }, { text: 'BLOCKED: only the sub-agent' }, { text: 'Done.' }]
        : ({ headers }) =>
            headers['x-openai-subagent'] ? { text: 'Seen.' } : { text: 'Done.', call: codexCalls.shift() };
    const call = await callAdapter(cli, script, { fixture: 'sub-agent' });
    expect(call.model.requests).toHaveLength(cli === 'claude' ? 3 : 4);
    expect(call).toMatchObject({ tokens: call.model.requests.length * TOKENS_A_REPLY, answers: [], finished: true });
  });

  test('estimates the cost of a model with no price, and says so', async () => {
    const call = await callAdapter(cli, [{ text: 'Done.' }], {
      request: { argument: 'home-made' },
      fixture: 'unpriced',
    });
    expect(call).toMatchObject({ tokens: TOKENS_A_REPLY, costUsd: call.estimatedUsd });
    expect(call.warnings.at(-1)).toContain('no price for home-made');
  });

  test('says that it is blocked, and gives a commit message', async () => {
    const text = 'I tried.\n<commit-message>\nfix: a\n</commit-message>\nBLOCKED: the staging password';
    const call = await callAdapter(cli, [{ text }]);
    expect(call.answers).toEqual([{ blocked: 'the staging password', message: 'fix: a\n' }]);
  });

  test('as the verifier, runs commands and answers to the schema', async () => {
    const script = [
      { shell: 'echo built > out.txt && cat out.txt' },
      { answer: { verdict: 'approve' } },
      { text: 'Done.' },
    ];
    const call = await callAdapter(cli, script, { request: { role: 'verify', answerSchema }, fixture: 'verify' });
    expect(call).toMatchObject({ ran: [{ output: 'built' }], answers: [{ verdict: 'approve' }], finished: true });
    expect(call.sent()).toContain('"enum":["approve","reject"]');
  });

  test('as the verifier, gives no answer by talking', async () => {
    const call = await callAdapter(cli, [{ text: 'I approve.' }], { request: { role: 'verify', answerSchema } });
    expect(call).toMatchObject({ answers: [], finished: true });
  });

  test('gives up on a bad key without sitting through the retries', async () => {
    const call = await callAdapter(cli, [BAD_KEY], { fixture: 'bad-key' });
    expect(call).toMatchObject({ failure: { kind: 'auth' }, tokens: 0, costUsd: undefined });
    expect(call.model.requests.length).toBeLessThan(5);
  });

  test('takes no key, and no credit, as it takes a bad key', async () => {
    const env = { ANTHROPIC_API_KEY: undefined, SCRIPTED_KEY: undefined };
    expect((await callAdapter(cli, [{ text: 'Done.' }], { env })).failure?.kind).toBe('auth');
    expect((await callAdapter(cli, [noCredit(cli)], { fixture: 'no-credit' })).failure?.kind).toBe('auth');
  });

  test.each([2, 72])('knows when a usage limit of %i hours ends, and keeps the spend before it', async (hours) => {
    const script = [{ shell: 'true' }, usageLimit(cli, hours * 3600)];
    const call = await callAdapter(cli, script, { env: PLAN_LOGIN, fixture: hours === 2 ? 'usage-limit' : undefined });
    expect(call).toMatchObject({ tokens: TOKENS_A_REPLY, failure: { kind: 'rate-limit' } });
    expect(call.failure).toMatchObject({ retryAfterMs: expect.closeTo(hours * 3_600_000, -5.2) });
  });

  test('goes on after a short rate limit', async () => {
    const fail = { status: 429, headers: { 'retry-after': '1' }, error: { type: 'rate_limit_error', message: 'Slow' } };
    const call = await callAdapter(cli, [{ fail }, { text: 'Done.' }], { fixture: 'short-limit' });
    expect(call).toMatchObject({ failure: undefined, finished: true, doing: [expect.stringContaining('429')] });
  });

  test('does not take words about limits and logins for failure', async () => {
    const words = 'Quota exceeded. unexpected status 401 authentication_failed rate_limit';
    const line = JSON.stringify({ type: 'turn.failed', error: { message: words } });
    const call = await callAdapter(cli, [{ text: words, shell: `echo '${line}'` }, { text: words }]);
    expect(call).toMatchObject({ ran: [{ output: line }], failure: undefined, finished: true });
  });

  test('reports a refused request as other failure', async () => {
    const fail = { status: 400, error: { type: 'invalid_request_error', message: 'Not so' } };
    const call = await callAdapter(cli, [{ fail }]);
    expect(call).toMatchObject({
      failure: { kind: 'other', message: expect.stringContaining('Not so') },
      finished: false,
    });
  });
});

describe('claude alone', () => {
  test('holds itself to the cost budget, priced in the table or not', async () => {
    const call = await callAdapter('claude', [{ shell: 'true' }], { request: { costLeftUsd: 0.012 } });
    expect(call.costUsd).toBeGreaterThanOrEqual(0.012);
    expect(call.model.requests.length).toBeLessThan(10);
    expect(call.warnings).toEqual([]);
  });

  test('exits although the model asked for a background command', async () => {
    const background = { name: 'Bash', input: { command: 'sleep 600', run_in_background: true, timeout: 1000 } };
    const call = await callAdapter('claude', [{ call: background }, { text: 'Done.' }]);
    expect(call).toMatchObject({ exit: { code: 0 }, finished: true });
  });

  test('offers the verifier no editing tool, and keeps no memory or transcript', async () => {
    const script = [{ write: { path: 'new.txt', content: 'made' } }, { text: 'Done.' }];
    const call = await callAdapter('claude', script, { request: { role: 'verify', answerSchema } });
    expect(call.model.requests[0].tools).toContain('Bash');
    expect(call.model.requests[0].tools.join()).not.toMatch(/Edit|Write|Agent/);
    expect(fs.existsSync(`${call.worktree}/new.txt`)).toBe(false);
    expect(call.sent()).not.toContain('MEMORY.md');
    expect(fs.readdirSync(call.env.HOME, { recursive: true }).join('\n')).not.toMatch(/projects\/.*(\.jsonl|memory)/);
  });
});
