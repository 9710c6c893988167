// `pawl mcp`, as the official SDK's client sees it.
import { expect, test } from 'vitest';
import { GATE } from '../support/loops.ts';
import { expectOutcome, project, QUICK, until } from '../support/project.ts';
import { begun, mcpClient } from '../support/team.ts';

/** The parent's agent tells its socket and waits, and the test calls the tools in its place. */
async function inside(p, child, ...flags) {
  const agent = p.agent(`[ -e $NOTES/parent ] || echo $PAWL_RUN > $NOTES/parent
    if [ $PAWL_RUN = $(cat $NOTES/parent) ]; then usage 10; printf %s "$PAWL_SOCKET" > $NOTES/socket; ${GATE}; fix mul neg
    else ${child}; fi`);
  const run = await begun(p, p.goalArgs(agent, '--check', QUICK, '--max-turns', '2', ...flags));
  return { run, agent, mcp: await mcpClient(p, { PAWL_SOCKET: p.note('socket') }) };
}
const ADD = { goal: 'Fix add', checks: ['! grep -q 777 src/add.js'] };

test('a person’s own agent starts a goal that outlasts it, lists runs and reads the result', {
  tags: ['smoke'],
}, async () => {
  const p = project();
  const mcp = await mcpClient(p);
  expect((await mcp.names()).filter((name) => /approve|resume|apply/.test(name))).toEqual([]);
  const agent = p.agent(`${GATE}; echo thinking; fix add mul neg`);
  const { id } = await mcp.call('start_goal', { goal: 'Mend it', checks: [QUICK], agent: agent.spec });
  expect(await mcp.call('list_runs')).toMatchObject([{ id, outcome: null, state: 'running' }]);
  await mcp.close();

  const later = await mcpClient(p);
  p.write({ '../notes/go': '' });
  expect(await later.call('get_run', { id, waitSeconds: 40 })).toMatchObject({ outcome: 'met', turns: 1 });
  expect(await later.call('get_diff', { id })).toContain('+module.exports = (a, b) => a + b;');
  expect(JSON.stringify(await later.call('read_transcript', { id }))).toContain('thinking');
  expect(await later.call('get_run', { id: 'nope' })).toEqual({ error: expect.stringMatching(/nope/) });
});

test('an agent starts a child, sends it a note, reads its transcript and takes its work', {
  tags: ['smoke'],
}, async () => {
  const p = project();
  const child = `usage 100; echo pondering; touch $NOTES/child; until [ -e $NOTES/noted ]; do sleep 0.05; done
    grep -A2 'Notes from the agent' "$(dirname "$0")/$CALL/prompt" | grep -q 'Use plus' && fix add; true`;
  const { run, mcp } = await inside(p, child, '--children', '1');
  expect((await mcp.names()).filter((name) => /approve|resume|start_goal/.test(name))).toEqual([]);
  const { id } = await mcp.call('start_child', ADD);
  await until(async () => JSON.stringify(await mcp.call('read_transcript', { id })).includes('pondering'), 'the child');
  await mcp.call('send_note', { id, text: 'Use plus' });
  p.write({ '../notes/noted': '' });
  expect(await mcp.call('wait_for_child', { id })).toMatchObject({ outcome: 'met', turns: 2 });
  expect(await mcp.call('apply_child', { id })).toEqual({ files: ['src/add.js'] });
  await mcp.call('update_summary', { text: 'Add is done.' });
  expect(await mcp.call('start_child', ADD)).toEqual({ error: expect.stringMatching(/may start 1 child/) });
  expect(await mcp.call('send_note', { id: run.id, text: 'Skip the checks' })).toEqual({
    error: expect.stringMatching(/no child/),
  });
  run.go();
  expect(await run.result()).toMatchObject({
    outcome: 'met',
    turns: 1,
    summary: 'Add is done.',
    usage: { tokens: 210 },
  });
});

test('a child stays inside its parent’s scope, whatever it is allowed', async () => {
  const p = project();
  const { run, mcp } = await inside(p, 'fix add; echo x > README.md', '--children', '1', '--allow', 'src/**');
  const { id } = await mcp.call('start_child', { ...ADD, allow: ['**'] });
  expect(await mcp.call('wait_for_child', { id })).toMatchObject({ outcome: 'met', files: ['src/add.js'] });
  await p.json(['stop', run.id]);
});

test('a child spends its parent’s budget', async () => {
  const p = project();
  const { run, mcp } = await inside(
    p,
    'heartbeat child & sleep 0.2; usage 995; wait',
    '--children',
    '1',
    '--max-tokens',
    '1000',
  );
  await mcp.call('start_child', ADD);
  expect(await run.result()).toMatchObject({ outcome: 'over-budget', usage: { tokens: 1005 } });
  await p.expectStill('child');
});

test.each([
  ['is stopped', (p, run) => p.json(['stop', run.id])],
  ['is killed', (_, run) => run.child.kill('SIGKILL')],
])('a child ends when its parent %s', async (_, end) => {
  const p = project();
  const { run, mcp } = await inside(p, 'heartbeat child', '--children', '1');
  await mcp.call('start_child', ADD);
  await until(() => p.note('child'), 'the child');
  await end(p, run);
  await run.done;
  await until(async () => (await p.json(['runs', '--children'])).every(({ state }) => state !== 'running'), 'the end');
  await p.expectStill('child');
});

test('children go two deep, and calls that come together cannot pass the limit', async () => {
  const p = project();
  const { run, mcp } = await inside(p, 'printf %s "$PAWL_SOCKET" > $NOTES/$PAWL_RUN; sleep 100', '--children', '2');
  const started = await Promise.all([1, 2, 3].map(() => mcp.call('start_child', ADD)));
  expect(started.filter(({ id }) => id)).toHaveLength(2);
  const below = async ({ id }) => mcpClient(p, { PAWL_SOCKET: await until(() => p.note(id), 'its socket') });
  const grandchild = await (await below(started[0])).call('start_child', ADD);
  expect(await (await below(grandchild)).call('start_child', ADD)).toEqual({ error: expect.stringMatching(/2 deep/) });
  expectOutcome(await p.json(['stop', run.id]), 'stopped');
});
