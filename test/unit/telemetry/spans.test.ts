import { expect, test } from 'vitest';
import { claude } from '../../../src/agents/claude/adapter.ts';
import { addSpend } from '../../../src/core/journal/agent.ts';
import { describeCall, describeRun } from '../../../src/runs/telemetry/attributes.ts';
import { SpanReader } from '../../../src/runs/telemetry/span-reader.ts';
import { recorded, startCall } from '../../agents/fixtures/replay.ts';
import { world } from '../../support/world.ts';

function spansOf(entries) {
  const reader = new SpanReader(entries[0], undefined, (text) => text);
  return entries.flatMap((entry) => reader.read(entry));
}

test('a run that goes on after its ending keeps its spans, and adds a stretch under the first', () => {
  const run = world('a- b-', ['a+ b-', 'a+ b+'], { budget: { turns: 1 } });
  const before = spansOf(run.entries);
  const after = spansOf(run.go({ type: 'resumed', budget: { turns: 5 } }).entries);
  expect(after.slice(0, before.length)).toEqual(before);
  const [first, second] = after.filter(({ name }) => name === 'invoke_workflow goal');
  expect(first).toMatchObject({ parentId: undefined, attributes: { 'error.type': 'over-budget' } });
  expect(second).toMatchObject({ parentId: first.id, attributes: { 'pawl.run.stretch': 2, 'error.type': undefined } });
  expect(after.filter(({ name }) => name.startsWith('turn')).map(({ parentId }) => parentId)).toEqual([
    first.id,
    second.id,
  ]);
});

test('actions have spans, a helper goes under the call that started it, and unknown kinds are ignored', () => {
  const [created] = world('a+', []).entries;
  const reader = new SpanReader(created, undefined, (text) => text);
  const spans = [
    created,
    { type: 'step-started', step: { kind: 'new' } },
    { type: 'call-started', turn: 0, role: 'new', agent: 'codex' },
    { type: 'child-started', child: { id: 'kid' } },
    { type: 'spent', spend: { tokens: 9 }, child: 'kid' },
    { type: 'new' },
    { type: 'call-ended', end: { kind: 'done' } },
    { type: 'agenda-set', actions: [{ key: 'k', kind: 'push' }] },
    { type: 'step-started', step: { kind: 'act' } },
    { type: 'action-ended', key: 'k', effect: { status: 'failed', note: 'words' } },
  ].flatMap((event, at) => reader.read({ ...event, at }));
  expect(spans).toMatchObject([
    {
      name: 'invoke_agent codex',
      id: reader.positionOf('kid').parentId,
      attributes: { 'pawl.usage.tokens': undefined },
    },
    { name: 'execute_tool push', from: 8, to: 9, attributes: { 'error.type': 'failed' } },
  ]);
});

test.each([
  [undefined, 'goal'],
  [{ experiment: {} }, 'eval'],
  [{ experiment: { tuning: {} } }, 'tune'],
  [{ experiment: { tuning: {} }, loop: { name: 'weekly' } }, 'weekly'],
  [{ trial: true }, 'trial'],
])('a run with the assignment %j is the workflow %s', (order, name) => {
  expect(describeRun({ order }, 1, { outcome: 'met' }, {}).name).toBe(`invoke_workflow ${name}`);
});

test.each([
  ['claude:opus', 'anthropic', 'opus'],
  ['gemini', 'gcp.gemini', undefined],
  ['opencode:groq/llama', 'groq', 'groq/llama'],
  ['acp:bin/agent --key k', undefined, undefined],
])('the agent %s has the provider %s and the model %s', (agent, provider, model) => {
  expect(describeCall({ agent }, { kind: 'done' }, { tokens: 5 }).attributes).toMatchObject({
    'gen_ai.provider.name': provider,
    'gen_ai.request.model': model,
    'gen_ai.usage.input_tokens': undefined,
  });
});

test('input and output come to Claude Code’s own totals, with the cache counted as input', async () => {
  const { read } = await startCall(claude);
  const lines = recorded('claude-sub-agent');
  const spends = lines.flatMap((line) => read(line) ?? []).flatMap(({ spend }) => spend ?? []);
  const said = (part) => Object.values(lines.at(-1).modelUsage).reduce((sum, use) => sum + use[part], 0);
  expect(spends.reduce(addSpend, {})).toMatchObject({
    inputTokens: said('inputTokens') + said('cacheCreationInputTokens') + said('cacheReadInputTokens'),
    cachedTokens: said('cacheReadInputTokens'),
    outputTokens: said('outputTokens'),
  });
});
