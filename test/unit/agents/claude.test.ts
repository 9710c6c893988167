import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { claude } from '../../../src/agents/claude/adapter.ts';
import { recorded, startCall } from '../../agents/fixtures/replay.ts';

const replay = async (lines, request = {}) => (await startCall(claude, request)).feed(lines);
const retriesIn = (name: string) => recorded(name).filter((line) => line.subtype === 'api_retry');
const endingWith = (result: object) => [{ ...recorded('claude-work').at(-1), ...result }];

describe('spend', () => {
  test('is counted and priced before the result, each message once', async () => {
    const streamed = await replay(recorded('claude-work').slice(0, -1));
    expect(streamed).toMatchObject({ tokens: 3150, costUsd: expect.closeTo(0.01161, 9), finished: false });
  });

  test('is corrected to the totals of the CLI, down as well as up', async () => {
    const lines = recorded('claude-work');
    expect((await replay([...lines.slice(0, -1), ...endingWith({ total_cost_usd: 0.01 })])).costUsd).toBeCloseTo(
      0.01,
      9,
    );
    const withSubAgent = recorded('claude-sub-agent');
    expect((await replay(withSubAgent.slice(0, -1))).tokens).toBe(3101);
    expect((await replay(withSubAgent)).tokens).toBe(3150);
  });

  test('is not doubled by a second result', async () => {
    const twice = await replay([...recorded('claude-work'), ...endingWith({})]);
    expect(twice).toMatchObject({ tokens: 3150, costUsd: expect.closeTo(0.01161, 9) });
  });

  test("is an estimate where the CLI's is a guess", async () => {
    const call = await replay(recorded('claude-unpriced'));
    const dollars = expect.closeTo((1000 * 15 + 400 * 1.5 + 50 * 75) / 1e6, 9);
    expect(call).toMatchObject({ tokens: 1050, costUsd: dollars, estimatedUsd: dollars });
    expect(call.warnings).toEqual([expect.stringContaining('home-made, so its cost is an estimate')]);
  });

  test('of a model that only the CLI has a price for is an estimate until the result', async () => {
    const lines = JSON.parse(JSON.stringify(recorded('claude-work')).replaceAll('claude-sonnet-4-5', 'claude-next-9'));
    const dollars = expect.closeTo(5 * 0.01161, 9);
    expect(await replay(lines.slice(0, -1))).toMatchObject({ costUsd: dollars, estimatedUsd: dollars });
    expect(await replay(lines)).toMatchObject({
      costUsd: expect.closeTo(0.01161, 9),
      estimatedUsd: expect.closeTo(0, 9),
      warnings: [],
    });
  });

  test('is not reported as 0 by a call that failed at once', async () => {
    const { read } = await startCall(claude);
    const events = recorded('claude-no-credit').flatMap((line) => read(line) ?? []);
    expect(events).toEqual([{ type: 'error', error: { kind: 'auth', message: 'Credit balance is too low' } }]);
  });
});

describe('answers', () => {
  test.each([
    ['I looked.\n\nBLOCKED: which database?\n', 'which database?'],
    ['**BLOCKED:** a login for `staging`', 'a login for `staging`'],
    ['`BLOCKED: a login`', 'a login'],
  ])('%j is blocked', async (result, blocked) => {
    expect((await replay(endingWith({ result }))).answers).toEqual([{ blocked }]);
  });

  test.each([
    claude.howToBlock,
    'BLOCKED: <what you need>',
    'BLOCKED: at first\nbut then I found a way.',
    'I will not say BLOCKED: it works.',
    '> BLOCKED: a quotation',
    'BLOCKED: none',
    'BLOCKED:',
  ])('%j is not blocked', async (result) => {
    expect(await replay(endingWith({ result }))).toMatchObject({ answers: [], finished: true });
  });

  test("a verifier's answer is its structured output and nothing else", async () => {
    const request = { role: 'verify', answerSchema: { type: 'object' } };
    expect((await replay(recorded('claude-verify'), request)).answers).toEqual([{ verdict: 'approve' }]);
    expect((await replay(endingWith({ result: '{"verdict":"approve"}' }), request)).answers).toEqual([]);
  });
});

describe('errors', () => {
  test('one refusal may be a token that gets renewed, and two are a bad login', async () => {
    const [first, second] = retriesIn('claude-bad-key');
    expect((await replay([first, ...recorded('claude-work'), first])).failure).toBeUndefined();
    expect((await replay([first, second])).failure?.kind).toBe('auth');
  });

  test("a plan's limit lasts until its reset", async () => {
    const lines = recorded('claude-usage-limit');
    const { resetsAt } = lines.findLast((line) => line.type === 'rate_limit_event').rate_limit_info;
    vi.setSystemTime(resetsAt * 1000 - 5000);
    onTestFinished(() => void vi.useRealTimers());
    expect((await replay(lines)).failure).toMatchObject({ kind: 'rate-limit', retryAfterMs: 5000 });
  });

  test('a limit event alone is no error, since extra usage may pay', async () => {
    const events = recorded('claude-usage-limit').filter((line) => line.type === 'rate_limit_event');
    expect(await replay([...events, ...recorded('claude-work')])).toMatchObject({ failure: undefined, finished: true });
  });

  test('waits on a rate limit become an error once they pass a minute in a row', async () => {
    const [retry] = retriesIn('claude-short-limit');
    const wait = { ...retry, retry_delay_ms: 40_000 };
    expect((await replay([wait, ...recorded('claude-work'), wait])).failure).toBeUndefined();
    expect((await replay([wait, wait])).failure).toMatchObject({ kind: 'rate-limit', retryAfterMs: 40_000 });
  });

  test('lines of an unknown or broken shape are left to the log', async () => {
    const { read } = await startCall(claude);
    for (const line of [{}, { type: 'new' }, { type: 'assistant', message: 7 }]) expect(read(line)).toBeUndefined();
  });
});

describe("the branch's settings", () => {
  const startWith = (settings: string, more?: (worktree: string) => void) =>
    startCall(claude, {}, (root) => {
      fs.mkdirSync(`${root}/worktree/.claude`);
      fs.writeFileSync(`${root}/worktree/.claude/settings.json`, settings);
      more?.(`${root}/worktree`);
    });

  test.each([
    ['{"hooks":{},"permissions":{"deny":["Read(.env)"]}}', false],
    ['{"permissions":{"allow":["Write"]}}', true],
    ['{"aKeyOfTomorrow":1}', true],
    ['{"env":{}, // not JSON', true],
  ])('%s: ignored is %s', async (settings, ignored) => {
    expect((await startWith(settings)).command.includes('--setting-sources=user')).toBe(ignored);
  });

  test('an AGENTS.md that links out of the worktree is not read', async () => {
    const { command } = await startWith('{"env":{}}', (worktree) => {
      fs.writeFileSync(`${worktree}/../outside.md`, 'private');
      fs.symlinkSync('../outside.md', `${worktree}/AGENTS.md`);
    });
    expect(String(command)).not.toContain('--append-system-prompt-file');
  });
});

test('agents share an account exactly when they share a key', async () => {
  const account = (key: string, model?: string) => claude.account(model, { PATH: '/nowhere', ANTHROPIC_API_KEY: key });
  expect(await account('made-up-1', 'opus')).toEqual(await account('made-up-1'));
  expect((await account('made-up-1')).id).not.toBe((await account('made-up-2')).id);
});
