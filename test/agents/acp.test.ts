import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { acp } from '../../src/agents/acp/adapter.ts';
import { takeTurn } from '../../src/agents/acp/session.ts';
import { updateReader } from '../../src/agents/acp/updates.ts';
import type { AgentEvent, CallRequest } from '../../src/agents/adapter.ts';
import { callAgent } from '../../src/agents/call.ts';
import { shellQuote } from '../../src/core/shared/text.ts';
import { newMark } from '../../src/process/cleanup/mark.ts';
import { openScope } from '../../src/process/scope.ts';
import { tempFolder } from '../support/project.ts';
import { FIXTURES, summarize } from './fixtures/replay.ts';

const VERIFIER = { role: 'verify', answerSchema: { type: 'object' } } as const;
const DOCS = { docs: { command: 'docs-server', args: [], env: {} } };

/** One call of the fake agent. `react` gets each event, and may cancel the agent or abort the call. */
async function call(
  [behaviour, detail = '']: string[],
  more: Partial<CallRequest> = {},
  react?: (event: AgentEvent, may: { cancel(): void; abort(): void }) => unknown,
) {
  const cwd = tempFolder();
  const notes = path.join(cwd, 'heard');
  const argument = [process.execPath, `${FIXTURES}/acp-agent.mjs`, behaviour, notes, detail].map(shellQuote).join(' ');
  const request: CallRequest = {
    role: 'build',
    prompt: 'Work.',
    argument,
    cwd,
    env: { PATH: '/usr/bin:/bin' },
    scratch: tempFolder(),
    confined: false,
    ...more,
  };
  const scope = openScope(newMark());
  const stop = new AbortController();
  onTestFinished(() => scope.close());
  const events: AgentEvent[] = [];
  const conversation = await acp.start(request);
  const cancel = vi.spyOn(conversation, 'cancel');
  const reply = await callAgent({
    conversation,
    cwd,
    env: request.env,
    scope,
    signal: stop.signal,
    timeoutMs: 60_000,
    idleMs: 60_000,
    onOutput() {},
    onQuiet() {},
    editedSince: async () => false,
    onEvent(event) {
      events.push(event);
      react?.(event, { cancel, abort: () => stop.abort() });
    },
  });
  const heard = fs.existsSync(notes) ? fs.readFileSync(notes, 'utf8').trim().split('\n') : [];
  return { ...reply, ...summarize(events), cancel, heard: heard.map((line) => JSON.parse(line)) };
}

const ASKED = [
  [{ kind: 'read', title: 'Read a' }, true],
  [{ kind: 'edit', title: 'Edit a' }, false],
  [{ kind: 'delete', title: 'Delete a' }, false],
  [{ kind: 'execute', title: 'docs_build' }, false],
  [{ kind: 'switch_mode', title: 'Leave plan mode' }, false],
  [{ kind: 'other', title: 'mcp__docs__find' }, true],
  [{ kind: 'other', title: 'find (docs MCP Server)' }, true],
  [{ title: 'mcp__mail__send' }, false],
] as const;

test.each(['build', 'verify', 'plan'] as const)('answers requests for permission by the role: %s', async (role) => {
  const { summary } = await call(['asks', JSON.stringify(ASKED.map(([each]) => each))], { role, mcp: DOCS });
  expect(summary?.split(' ')).toEqual(
    ASKED.map(([, looks]) => (role === 'build' || looks ? 'allow_once' : 'reject_once')),
  );
});

test('takes no verdict from a verifier that edited without asking', async () => {
  const { end, answer } = await call(['unasked', 'edit'], VERIFIER);
  expect(end).toEqual({ kind: 'other', message: expect.stringContaining('changed files without asking') });
  expect(answer).toBeUndefined();
  expect(await call(['unasked', 'edit'])).toMatchObject({ end: { kind: 'done' }, edits: 1 });
});

test.each([
  ['execute', 1],
  ['read', 0],
])('takes the verdict after an unasked %s, with %i warnings', async (kind, warnings) => {
  const reply = await call(['unasked', kind], VERIFIER);
  expect(reply).toMatchObject({ end: { kind: 'done' }, answer: { verdict: 'approve' } });
  expect(reply.warnings).toHaveLength(warnings);
});

test('leaves out what the agent cannot take, and says so', async () => {
  const mcp = { ...DOCS, far: { url: 'http://127.0.0.1:1/mcp', headers: {} } };
  const { heard, warnings } = await call(['idle'], { mcp, images: ['page.png'] });
  expect(heard[1].params.mcpServers).toMatchObject([{ name: 'docs' }]);
  expect(heard[2].params.prompt).toEqual([{ type: 'text', text: 'Work.' }]);
  expect(warnings).toEqual([expect.stringContaining('"far"'), expect.stringContaining('images')]);
});

test('counts cost as it comes, passes on a cancel, and keeps the usage that comes back', async () => {
  const reply = await call(['spends'], {}, (event, { cancel }) => event.type === 'spend' && cancel());
  expect(reply).toMatchObject({ costUsd: 2, tokens: 130, failure: undefined, finished: false });
  expect(reply.heard.at(-1).method).toBe('session/cancel');
});

test('an abort cancels the agent, and ends an agent that ignores the cancel', async () => {
  const { end, cancel } = await call(['deaf'], {}, (event, { abort }) => event.type === 'said' && abort());
  expect(end).toEqual({ kind: 'aborted' });
  expect(cancel).toHaveBeenCalledOnce();
});

test.each([
  [['fails', '-32000'], 'auth', 'No'],
  [['fails', '429'], 'rate-limit', 'No'],
  [['fails', '-32603'], 'other', 'No'],
  [['stops', 'refusal'], 'other', 'refusal'],
  [['crashes'], 'other', 'exited with 7: Out of memory'],
  [['newer'], 'other', 'version 2'],
])('reports an agent that %s', async (behaviour, kind, message) => {
  expect((await call(behaviour)).end).toEqual({ kind, message: expect.stringContaining(message) });
});

test.each([
  ['no-such-agent', /127.*not found/],
  ['echo hello', /Does it speak ACP/],
])('reports that `%s` is not an ACP agent', async (argument, message) => {
  expect((await call([''], { argument })).end).toEqual({ kind: 'other', message: expect.stringMatching(message) });
});

function fakeClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
}

test.each(['agent_thought_chunk', 'agent_message_chunk'] as const)(
  'a stream of %s has a heartbeat',
  (sessionUpdate) => {
    fakeClock();
    const { read } = updateReader(() => {});
    const events = Array.from({ length: 20 }, () => {
      vi.advanceTimersByTime(100);
      return read({ sessionUpdate, content: { type: 'text', text: 'word ' } });
    });
    expect(events.flat()).toEqual(Array(4).fill({ type: 'alive' }));
  },
);

test('gives up on a command that does not answer initialize', async () => {
  fakeClock();
  const mute = { readable: new ReadableStream(), writable: new WritableStream() };
  const job = { command: 'gemini', role: 'build', prompt: '', cwd: '/', scratch: '/', cancelFile: '' } as const;
  const ended = takeTurn(mute, job, () => {}).catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(90_000);
  expect(await ended).toContain('does it need --acp?');
});

test('says that budgets hold only between the turns of an agent that pawl does not know', async () => {
  expect((await acp.account('some-agent --acp', {})).unmetered).toContain('when a turn ends');
  expect((await acp.account('opencode acp', {})).unmetered).toBeUndefined();
});

test.each([
  ['claude-sonnet-4-5', (100 * 3 + 20 * 0.3 + 30 * 15) / 1e6, false],
  ['home-made', (100 * 15 + 20 * 1.5 + 30 * 75) / 1e6, true],
])('prices the tokens of an agent on %s that names no cost', async (model, dollars, estimated) => {
  const reply = await call(['counts', model]);
  expect(reply).toMatchObject({ tokens: 130, costUsd: expect.closeTo(dollars, 9) });
  expect(reply.estimatedUsd).toBe(estimated ? reply.costUsd : 0);
});

test('sends no prompt to an opencode whose usage it cannot read', async () => {
  const renamed = await call(['opencode']);
  expect(renamed.end).toEqual({ kind: 'other', message: expect.stringContaining('under another name') });

  const folder = tempFolder();
  const script = `#!/bin/sh\nexec ${process.execPath} ${FIXTURES}/acp-agent.mjs opencode ${folder}/heard\n`;
  fs.writeFileSync(`${folder}/opencode`, script, { mode: 0o755 });
  const serverless = await call([''], { argument: `${folder}/opencode acp` });
  expect(serverless.end).toEqual({ kind: 'other', message: expect.stringContaining('usage cannot be read') });
  expect(fs.readFileSync(`${folder}/heard`, 'utf8')).not.toContain('session/prompt');
});
