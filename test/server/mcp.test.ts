// What `pawl mcp` takes, and what it refuses.
import { expect, test } from 'vitest';
import { GOAL_KEYS } from '../../src/config/goal/keys.ts';
import { RUN_TOOLS } from '../../src/core/run/subruns/agent-tools.ts';
import { project, QUICK } from '../support/project.ts';
import { mcpClient } from '../support/team.ts';

test('start_goal describes every key of a goal, and hands it to the run', async () => {
  const p = project();
  const mcp = await mcpClient(p);
  const { properties, additionalProperties } = await mcp.schemaOf('start_goal');
  const keys = Object.keys(GOAL_KEYS);
  expect(Object.keys(properties)).toEqual(['goal', 'cwd', 'from', 'maxTurns', 'maxCostUsd', ...keys]);
  expect(keys.filter((key) => !properties[key].description)).toEqual([]);
  expect([additionalProperties, properties.budget.properties.tokens]).toEqual([false, expect.any(Object)]);

  const goal = { goal: 'Fix it', checks: [QUICK], agent: p.agent('fix add mul neg').spec };
  const { id } = await mcp.call('start_goal', { ...goal, deny: ['docs/**'], maxTurns: 3, budget: { tokens: '2k' } });
  await mcp.call('get_run', { id, waitSeconds: 40 });
  expect((await p.json(['show', id])).contract).toMatchObject({
    deny: ['docs/**'],
    budget: { turns: 3, tokens: 2000 },
  });
});

test.each([
  [{ denny: ['a'] }, /unknown key \W*denny.*Did you mean \W*deny/s],
  [{ budget: { dollars: 1 } }, /unknown key "dollars"/],
  [{ budget: 5 }, /budget: expected keys/],
  [{ maxCostUsd: 1, budget: { cost: 2 } }, /maxCostUsd or budget.cost/],
  [{ text: 'Another' }, /goal or text/],
])('start_goal refuses %j, and starts nothing', async (fields, message) => {
  const p = project();
  const mcp = await mcpClient(p);
  const reply = await mcp.call('start_goal', { goal: 'Fix it', checks: [QUICK], agent: 'cmd:true', ...fields });
  expect(reply).toEqual({ error: expect.stringMatching(message) });
  expect(await mcp.call('list_runs')).toEqual([]);
});

test.each([
  ['outside', {}, 12],
  ['inside', { PAWL_RUN: 'abcd' }, Object.keys(RUN_TOOLS).length],
])('every tool %s a run refuses an unknown field by name', async (_, env, count) => {
  const mcp = await mcpClient(project(), env);
  const replies = await Promise.all((await mcp.names()).map((name) => mcp.call(name, { surprise: 1 })));
  expect(replies).toEqual(Array(count).fill({ error: expect.stringMatching(/unknown key \W*surprise/) }));
});
