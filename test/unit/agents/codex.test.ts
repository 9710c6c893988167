import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { codex } from '../../../src/agents/codex/adapter.ts';
import * as realClock from '../../../src/process/clock.ts';
import { recorded, startCall } from '../../agents/fixtures/replay.ts';

const clock = { ms: 0 };
beforeEach(() => void vi.spyOn(realClock, 'awakeMs').mockImplementation(() => clock.ms));
afterEach(() => void vi.useRealTimers());

const replay = async (lines, request = {}) => (await startCall(codex, request)).feed(lines);
const said = (text: string) => ({ type: 'item.completed', item: { type: 'agent_message', text } });
const COMPLETED = { type: 'turn.completed' };
const asText = (lines: object[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

function rolloutFile(home: string, [meta]) {
  const folder = path.join(home, '.codex/sessions', ...new Date().toISOString().slice(0, 10).split('-'));
  fs.mkdirSync(folder, { recursive: true });
  return path.join(folder, `rollout-2026-01-01T00-00-00-${meta.payload.id}.jsonl`);
}

describe('spend', () => {
  test('is read as the rollout grows, by whole lines, and the total adds only what is missing', async () => {
    const call = await startCall(codex);
    const [started, ...rest] = recorded('codex-work');
    const rollout = recorded('codex-work.rollout-1');
    call.feed([started]);
    expect(call.polled().tokens).toBe(0);

    const file = rolloutFile(call.home, rollout);
    const text = asText(rollout.slice(0, 3));
    fs.writeFileSync(file, text.slice(0, -20));
    expect(call.polled()).toMatchObject({ tokens: 1050, costUsd: expect.closeTo(0.0067, 9) });
    fs.appendFileSync(file, text.slice(-20));
    expect(call.polled().tokens).toBe(1050);
    expect(call.feed(rest)).toMatchObject({ tokens: 1050, costUsd: expect.closeTo(0.0067, 9), warnings: [] });
    fs.appendFileSync(file, asText(rollout.slice(3)));
    expect(call.polled().tokens).toBe(0);
  });

  test("includes sub-agents, but not their copy of the parent's history or another Codex", async () => {
    const call = await startCall(codex);
    const [parent, child, stranger] = ['sub-agent.rollout-1', 'sub-agent.rollout-2', 'verify.rollout-1'].map((name) =>
      recorded(`codex-${name}`),
    );
    for (const rollout of [parent, [...child, parent[1]], stranger]) {
      fs.writeFileSync(rolloutFile(call.home, rollout), asText(rollout));
    }
    expect(call.feed(recorded('codex-sub-agent')).tokens).toBe(4200);
  });

  test('comes from the total, with a warning, where there is no rollout', async () => {
    expect(await replay(recorded('codex-work'), { argument: 'gpt-5.5' })).toMatchObject({
      tokens: 3150,
      costUsd: expect.closeTo(0.0201, 9),
      warnings: [expect.stringContaining('only between its turns')],
    });
  });

  test('is an estimate for a model with no price', async () => {
    const call = await replay(recorded('codex-unpriced'), { argument: 'home-made' });
    const dollars = expect.closeTo((1000 * 15 + 400 * 7.5 + 50 * 60) / 1e6, 9);
    expect(call).toMatchObject({ tokens: 1050, costUsd: dollars, estimatedUsd: dollars });
    expect(call.warnings[0]).toContain('home-made, so its cost is an estimate');
  });
});

describe('answers', () => {
  test('only the final message can say that it is blocked', async () => {
    const command = recorded('codex-work').find((line) => line.item?.type === 'command_execution');
    expect((await replay([said('BLOCKED: a login'), COMPLETED])).answers).toEqual([{ blocked: 'a login' }]);
    expect((await replay([said('BLOCKED: a login'), said('Found it.'), COMPLETED])).answers).toEqual([]);
    expect((await replay([said('BLOCKED: a login'), command, COMPLETED])).answers).toEqual([]);
  });

  test("a verifier's answer is a final message that is JSON", async () => {
    const request = { role: 'verify', answerSchema: { type: 'object' } };
    expect((await replay(recorded('codex-verify'), request)).answers).toEqual([{ verdict: 'approve' }]);
    expect((await replay([said('```json\n{"a":1}\n```'), COMPLETED], request)).answers).toEqual([{ a: 1 }]);
    expect((await replay([said('Not {"verdict":"approve"}'), COMPLETED], request)).answers).toEqual([]);
  });
});

describe('errors', () => {
  const LIMIT = 'You’ve hit your usage limit. Upgrade or';
  const MINUTE = 60_000;

  test.each([
    [`${LIMIT} try again at 12:33 PM.`, 'rate-limit', 154 * MINUTE],
    [`${LIMIT} try again at 10:00 AM.`, 'rate-limit', MINUTE],
    [`${LIMIT} try again at Jan 16th, 2030 12:05 AM.`, 'rate-limit', (14 * 60 + 6) * MINUTE],
    [`${LIMIT} try again at 9:00 AM.`, 'rate-limit', undefined],
    [`${LIMIT} try again in 2 hours 3 minutes.`, 'rate-limit', 123 * MINUTE],
    [`${LIMIT} try again later.`, 'rate-limit', undefined],
    ['stream disconnected before completion: Rate limit reached. Please try again in 1.5s.', 'rate-limit', 1500],
    ['exceeded retry limit, last status: 429 Too Many Requests', 'rate-limit', undefined],
    ['Quota exceeded. Check your plan and billing details.', 'auth', undefined],
    ['unexpected status 500: the proxy said unexpected status 401', 'other', undefined],
    ['{"error":{"message":"You’ve hit your usage limit"}}', 'other', undefined],
  ])('%s', async (message, kind, retryAfterMs) => {
    vi.setSystemTime(new Date(2030, 0, 15, 10, 0));
    const { failure } = await replay([{ type: 'turn.failed', error: { message } }]);
    expect(failure).toEqual({ kind, message, retryAfterMs });
  });

  test('a 401 needs no retries, and other errors do not end the call', async () => {
    expect((await replay(recorded('codex-bad-key'))).failure?.kind).toBe('auth');
    expect(await replay(recorded('codex-short-limit'))).toMatchObject({ failure: undefined, finished: true });
    expect((await replay([{ type: 'error', message: 'Quota exceeded.' }])).failure).toBeUndefined();
  });

  test.each([
    [[], 'rate-limit'],
    [[said('Back again.')], undefined],
  ])('a long silence after a 429 is a rate limit, unless work went on', async (after, kind) => {
    const call = await startCall(codex);
    call.feed([...recorded('codex-short-limit').filter((line) => line.type === 'error'), ...after]);
    expect(call.polled().failure).toBeUndefined();
    clock.ms += 3 * MINUTE;
    expect(call.polled().failure?.kind).toBe(kind);
  });
});

test("distrusting a branch keeps the user's own instructions", async () => {
  const { command } = await startCall(codex, {}, (root) => {
    fs.mkdirSync(`${root}/worktree/.codex`);
    fs.writeFileSync(`${root}/worktree/AGENTS.md`, 'BRANCH-RULE');
    fs.writeFileSync(`${root}/home/.codex/config.toml`, 'developer_instructions = "USER-RULE"');
  });
  expect(String(command)).toMatch(/trust_level="untrusted".*developer_instructions="USER-RULE.*BRANCH-RULE"/);
});
