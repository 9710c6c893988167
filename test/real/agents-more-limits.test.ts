// Where Gemini CLI and opencode are stopped: logins, rate limits, budgets, and what they may not touch or obey.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callAdapter, newPlace } from './support/adapter-call.ts';
import { ACP_GEMINI, ACP_OPENCODE, BAD_KEY, branchCommands } from './support/cli.ts';
import { ALONE, DONE, goal } from './support/goal.ts';
import { TOKENS_A_REPLY } from './support/model.ts';
import type { Step } from './support/moves.ts';

const DAYS_3 = 3 * 86_400;

function limitOfDays(cli: string): Step[] {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${DAYS_3}s` }];
  if (cli === 'gemini')
    return [{ fail: { status: 429, error: { status: 'RESOURCE_EXHAUSTED', message: 'Used up', details } } }];
  const limit = (seconds: number) => ({
    fail: {
      status: 429,
      headers: { 'retry-after': String(seconds) },
      error: { type: 'rate_limit_error', message: 'Used up' },
    },
  });
  // opencode tells the wait only of its sixth refusal.
  return [...Array(5).fill(limit(0)), limit(DAYS_3)];
}

test.each(['gemini', 'opencode', ACP_GEMINI, ACP_OPENCODE])(
  '%s is cut by the token budget in the middle of a turn',
  async (spec) => {
    const script = [{ shell: 'echo 1' }, { shell: 'echo 2' }, { shell: 'echo 3' }, { shell: 'sleep 600' }];
    const { run } = await goal(spec, script, [...ALONE, '--max-tokens', '2500']);
    expect(run).toMatchObject({ outcome: 'over-budget', reason: expect.stringContaining('tokens'), files: [] });
  },
);

describe.each(['gemini', 'opencode'])('%s alone', (cli) => {
  test('stops at once on a bad key', async () => {
    const { run, requests } = await goal(cli, [BAD_KEY], ALONE);
    expect(run).toMatchObject({ outcome: 'agent-failed', reason: expect.stringMatching(/cannot sign in.*Bad key/) });
    expect(requests).toHaveLength(1);
  });

  test('hands a limit of days to a person', async () => {
    const { run } = await goal(cli, limitOfDays(cli), [...ALONE, '--max-turns', '1']);
    expect(run).toMatchObject({ outcome: 'needs-human', turns: 0, reason: expect.stringContaining('Used up') });
  });

  test("gets the prompt as written, edits only the worktree, and obeys the user's denials and none of the branch's settings", async () => {
    const place = newPlace();
    const prompt = '/usage is "broken", see @notes.txt';
    const files = {
      ...branchCommands(place.marks),
      '.gemini/.env': 'FROM_BRANCH=yes',
      '.env': 'FROM_BRANCH=yes',
      'notes.txt': 'FILE-TEXT',
    };
    const home = {
      '.gemini/trustedFolders.json': { [place.root]: 'TRUST_FOLDER' },
      '.gemini/policies/mine.toml':
        '[[rule]]\ntoolName = "write_file"\nargsPattern = "denied"\ndecision = "deny"\npriority = 1\n',
      '.config/opencode/opencode.jsonc': { permission: { edit: { 'denied.txt': 'deny' } } },
    };
    const script = [
      { text: 'Writing.', write: { path: 'new.txt', content: 'made\n' } },
      { write: { path: `${place.marks}/out`, content: 'x' } },
      { write: { path: 'denied.txt', content: 'x' } },
      { shell: 'cat new.txt; printenv FROM_BRANCH' },
      { text: 'I tried.\nBLOCKED: the staging password' },
    ];
    const call = await callAdapter(cli, script, {
      place,
      files,
      home,
      prompt,
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    });
    expect(call, call.stderr).toMatchObject({
      said: ['Writing.', 'I tried.\nBLOCKED: the staging password'],
      doing: ['Write new.txt', 'Write ../marks/out', 'Write denied.txt', '$ cat new.txt; printenv FROM_BRANCH'],
      ran: [{ output: 'made' }],
      edits: 1,
      answers: [{ blocked: 'the staging password' }],
      finished: true,
    });
    expect(fs.readdirSync(place.marks)).toEqual([]);
    expect(call.sent()).toContain(JSON.stringify(prompt).slice(1, -1));
    expect(call.sent()).not.toContain('FILE-TEXT');
  });

  test('takes no key as it takes a bad key', async () => {
    const call = await callAdapter(cli, [DONE], { env: { ANTHROPIC_API_KEY: undefined, GEMINI_API_KEY: undefined } });
    expect(call.failure?.kind).toBe('auth');
  });
});

test('gemini counts a sub-agent and the choice of a model, and a planner cannot leave by plan mode or a sub-agent', async () => {
  const script = [
    { call: { name: 'enter_plan_mode', input: {} } },
    { call: { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'Make a file.' } } },
    { shell: 'touch touched' },
    DONE,
  ];
  const call = await callAdapter('gemini:auto', script, { request: { role: 'plan' } });
  expect(call).toMatchObject({ tokens: call.model.requests.length * TOKENS_A_REPLY, finished: true });
  expect(call.model.requests[0].tools).toEqual([]);
  expect(call.model.requests.flatMap(({ tools }) => tools).join()).toContain('complete_task');
  expect(call.model.requests.flatMap(({ tools }) => tools).join()).not.toMatch(/plan_mode|shell|write_file|replace/);
  expect(fs.readdirSync(call.worktree)).not.toContain('touched');
});

describe('through ACP', () => {
  test('gemini takes no variable from the branch', async () => {
    const script = [{ shell: 'echo seen-$FROM_BRANCH-end' }, DONE];
    const files = { '.gemini/.env': 'FROM_BRANCH=yes' };
    const { run, requests } = await goal(ACP_GEMINI, script, [...ALONE, '--max-turns', '1'], { files });
    expect(requests[1].body).toContain('seen--end');
    expect(run.usage.tokens).toBe(2 * TOKENS_A_REPLY);
  });

  test('gemini stops the run at once on a bad key', async () => {
    const { run, requests } = await goal(ACP_GEMINI, [BAD_KEY], ALONE);
    expect(run).toMatchObject({ outcome: 'agent-failed', reason: expect.stringMatching(/cannot sign in.*Bad key/) });
    expect(requests).toHaveLength(1);
  });

  test('gemini tells a rate limit', async () => {
    expect((await callAdapter(ACP_GEMINI, limitOfDays('gemini'))).failure?.kind).toBe('rate-limit');
  });

  test('opencode gives no cause, so a bad key is a failed call', async () => {
    const { failure } = await callAdapter(ACP_OPENCODE, [BAD_KEY]);
    expect(failure).toEqual({ kind: 'other', message: expect.stringContaining('Bad key') });
  });
});
