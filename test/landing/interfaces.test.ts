// From a goal to a landed commit, through the library, the API and MCP.
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { landingProject } from '../support/landing.ts';
import { ROOT } from '../support/project.ts';
import { mcpClient } from '../support/team.ts';

function started() {
  const p = landingProject();
  const goal = { text: 'Add a', checks: ['test -e 1.txt'], agent: p.agent('touch $CALL.txt').spec };
  return { p, goal, landed: () => p.git('diff', '--name-only', 'main^', 'main') };
}

test('the library', async () => {
  const { p, goal, landed } = started();
  const pawl = await import(`${ROOT}/dist/index.js`);
  const options = { env: p.env, cwd: p.repo };
  const { id, outcome } = await pawl.runGoal(goal, { ...options, detach: true });
  expect([outcome, (await pawl.waitForRuns([id], options))[0].outcome]).toEqual([null, 'met']);
  const { commit } = await pawl.reviseRun(id, 'More', options);
  expect([(await pawl.landRuns([id], options)).landed, landed()]).toEqual([[{ id, commit }], '1.txt\n2.txt']);
});

test('the API', async () => {
  const { p, goal, landed } = started();
  const api = await served(p);
  const { id } = (await api.post('runs', { ...goal, from: 'main' })).value;
  await p.pawl(['wait', id]);
  expect((await api.post(`runs/${id}/revise`, { text: 'More' })).status).toBe(202);
  const { commit } = await api.ended(id);
  const landing = await api.ended((await api.post('landings', { ids: [id] })).value.id);
  expect([landing.landing.landed, landed()]).toEqual([[{ id, commit }], '1.txt\n2.txt']);
  expect((await api.post('landings', { ids: ['zzzz'] })).status).toBe(400);
});

test('MCP', async () => {
  const { p, goal, landed } = started();
  const mcp = await mcpClient(p);
  const { id } = await mcp.call('start_goal', goal);
  expect(await mcp.call('wait_for_runs', { ids: [id] })).toMatchObject([{ outcome: 'met' }]);
  await mcp.call('revise_run', { id, text: 'More' });
  await mcp.call('wait_for_runs', { ids: [id] });
  expect([(await mcp.call('land_runs', { ids: [id] })).landing.failed, landed()]).toEqual([[], '1.txt\n2.txt']);
});
