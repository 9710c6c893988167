// The plugin's hooks, called as a host calls them. test/real/agents-plugin.test.ts has the real hosts.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  conversation,
  NEW_EXPECTATION,
  putPawlOnPath,
  RIGHT,
  SHELL_SAMPLE,
  shellProject,
  WEAKENED,
} from '../support/outside.ts';
import { expectBadInput, expectOutcome, until } from '../support/project.ts';
import { mcpClient } from '../support/team.ts';

async function withGoal(flags = '', files = {}) {
  const p = shellProject(files);
  putPawlOnPath(p.bin);
  const chat = conversation(p);
  const set = await chat.type(`/pawl:goal Make a's test pass ${flags}`);
  return { p, chat, set, id: /as run (\w+)/.exec(set.systemMessage)?.[1] };
}
const told = (start) => ({ systemMessage: expect.stringContaining(`pawl: ${start}`) });
const sentBack = (reason) => ({ ...told('NOT MET'), decision: 'block', reason: expect.stringMatching(reason) });

test('the agent is sent back with the failures, and for a weakened test, until the goal is met', async () => {
  const { p, chat, set, id } = await withGoal('--max-turns 4');
  expect(set.systemMessage).toContain('Checks: make test (1 failure now)');
  expect(set.hookSpecificOutput.additionalContext).toMatch(/Make a's test pass.*test: test\/a\.sh/s);
  expect(await p.json(['runs'])).toMatchObject([{ id, outcome: null, state: 'in-conversation', agent: 'claude' }]);
  expect(await conversation(p, 'another').stop()).toBeUndefined();

  p.write({ 'src/b': 'broken\n' });
  expect(await chat.stop()).toEqual(sentBack(/test\/b\.sh.*turn 1 of at most 4/s));
  p.write({ ...WEAKENED, 'src/b': SHELL_SAMPLE['src/b'] });
  expect(await chat.stop({ stop_hook_active: true })).toEqual(sentBack(/test\/a\.sh.*Put back what you weakened/s));
  expect(p.read('test/a.sh')).toBe(WEAKENED['test/a.sh']);

  // A commit by the agent changes nothing about what is judged.
  p.commit({ ...RIGHT, 'test/a.sh': SHELL_SAMPLE['test/a.sh'] });
  expect(await chat.stop({ stop_hook_active: true })).toEqual(told('MET.'));
  expect(await chat.stop()).toBeUndefined();
  expect(await p.json(['show', id])).toMatchObject({
    outcome: 'met',
    turns: 3,
    files: ['src/a'],
    conversation: 'claude',
  });
  expect([p.git('branch'), (await p.json(['gc'])).kept]).toEqual(['* main', []]);
});

test('pawl counts the turns itself, and only a person can give the goal more', { tags: ['long'] }, async () => {
  const { p, chat, id } = await withGoal('--max-turns 1');
  expect(await chat.stop()).toEqual(told('NOT MET (over-budget)'));
  expect(await chat.stop()).toEqual({});
  const more = ['resume', id, '--max-turns', '9'];
  expectBadInput(await p.pawl(more, { env: { CLAUDECODE: '1' } }), 'Only a person');
  expect(await p.json(more)).toMatchObject({ state: 'in-conversation' });
  expect(await chat.stop()).toEqual(sentBack(/Nothing has changed/));
  expect(await chat.stop()).toEqual(told('NOT MET (stalled)'));
});

test('a concern goes to the person, who may answer in the conversation or approve', async () => {
  const { p, chat, id } = await withGoal('', RIGHT);
  expect(await chat.stop()).toEqual(sentBack(/Nothing has changed/));
  p.write(NEW_EXPECTATION);
  expect(await chat.stop()).toEqual(told('NEEDS YOU.'));
  expect([await chat.stop(), (await p.json(['runs']))[0].turns]).toEqual([told('NEEDS YOU.'), 2]);
  expectBadInput(await p.pawl(['approve', id], { env: { CODEX_THREAD_ID: 'x' } }), 'Only a person');
  const mcp = await mcpClient(p);
  expect(await mcp.call('answer_run', { id, text: 'Yes' })).toEqual({ error: expect.stringContaining('no question') });
  expect(await mcp.call('stop_run', { id })).toEqual({ error: expect.stringContaining('only the user') });
  p.write({ 'src/a': 'broken again\n' });
  expect(await chat.stop()).toEqual(sentBack(/test\/a\.sh/));
  p.write(RIGHT);
  expect(await chat.stop()).toEqual(told('NEEDS YOU.'));
  expectOutcome(await p.json(['approve', id]), 'met');
});

test('whenever the agent stops unchecked, the person is told so', async () => {
  const { p, chat, id } = await withGoal();
  p.write(RIGHT);
  const unchecked = told('NOT CHECKED.');
  expect(await chat.stop({ last_assistant_message: 'BLOCKED: which one?' })).toEqual(unchecked);
  expect(await chat.stop({ permission_mode: 'plan' })).toEqual(unchecked);
  expect(await chat.stop({ background_tasks: [{ type: 'subagent' }] })).toEqual(unchecked);
  expect(await chat.stop({ cwd: 7 })).toEqual(unchecked);
  fs.rmSync(path.join(p.bin, 'pawl'));
  expect(await chat.stop()).toEqual(unchecked);
  putPawlOnPath(p.bin);
  expectBadInput(await p.pawl(['stop', id], { env: { CLAUDECODE: '1' } }), 'Only a person');
  expectOutcome(await p.json(['stop', id]), 'stopped');
  expect(await chat.stop()).toEqual(told('NOT CHECKED. The goal had ended before this turn, as stopped.'));
});

test('a proof that outlasts the hook’s time goes on, and its result is kept', async () => {
  const slow = 'if grep -q right src/a; then until [ -e $(cat notes)/go ]; do sleep 0.1; done; else false; fi\n';
  const p = shellProject({ 'test/a.sh': slow });
  p.commit({ notes: p.notes });
  putPawlOnPath(p.bin);
  const chat = conversation(p);
  await chat.type('$pawl:goal Fix a');
  const command = path.join(p.bin, 'pawl');
  fs.writeFileSync(command, fs.readFileSync(command, 'utf8').replace('"$@"', 'hook --seconds 2'));
  p.write(RIGHT);
  expect(await chat.stop()).toEqual(told('NOT CHECKED. The proof takes longer'));
  fs.writeFileSync(path.join(p.notes, 'go'), '');
  await until(async () => (await p.json(['runs']))[0].outcome === 'met', 'the proof');
});

test('with no goal pawl is not started, and a goal that is refused or cleared leaves none', async () => {
  const p = shellProject();
  const chat = conversation(p);
  expect([await chat.stop(), await chat.type('Hello')]).toEqual([undefined, undefined]);
  putPawlOnPath(p.bin);
  expect(await chat.type('What does /pawl:goal do?')).toEqual({});
  const refused = (reason) => ({ decision: 'block', reason: expect.stringContaining(reason) });
  expect(await chat.type('/pawl:goal Fix a --max-turns many')).toEqual(refused('--max-turns'));
  expect(await chat.type('/pawl:goal Fix a --check no-such-program')).toEqual(refused('not installed'));
  expect(await chat.stop()).toBeUndefined();
  p.env.CLAUDECODE = '1';
  await chat.type('/pawl:goal First');
  await chat.type('/pawl:goal Second');
  expect(await chat.type('/pawl:goal Third --check no-such-program')).toEqual(refused('earlier goal stays'));
  expect(await chat.type('/pawl:goal Status')).toEqual(refused('"Second"'));
  expect(await chat.type('/pawl:goal clear')).toEqual(refused('cleared'));
  expect(await chat.stop()).toBeUndefined();
  expect((await p.json(['runs'])).map(({ outcome }) => outcome)).toEqual([
    'check-broken',
    'stopped',
    'stopped',
    'check-broken',
  ]);
});

test('through MCP, an agent passes on the person’s answer to a background run', async () => {
  const p = shellProject();
  const agent = p.agent(`if [ $CALL = 1 ]; then answer '{"blocked":"Right or left?"}'; else echo right > src/a; fi`);
  const mcp = await mcpClient(p);
  const { id } = await mcp.call('start_goal', { goal: 'Fix a', agent: agent.spec });
  expect(await mcp.call('wait_for_runs', { ids: [id] })).toMatchObject([{ outcome: 'needs-human' }]);
  await mcp.call('answer_run', { id, text: 'Right, please' });
  expect(await mcp.call('wait_for_runs', { ids: [id] })).toMatchObject([{ outcome: 'met' }]);
  expect(agent.prompt(2)).toContain('Right, please');
});

test('a goal whose prompt is interrupted during the baseline is stopped, and is not set', async () => {
  const p = shellProject();
  putPawlOnPath(p.bin);
  const chat = conversation(p);
  const interrupt = new AbortController();
  const typed = chat.type(`/pawl:goal Fix it --check "echo x > ${p.notes}/in; sleep 60"`, interrupt.signal);
  await until(() => p.note('in'), 'the baseline');
  interrupt.abort();
  await typed;
  const outcome = await until(async () => (await p.json(['runs']))[0].outcome, 'the end of the run');
  expect([outcome, await chat.stop()]).toEqual(['stopped', undefined]);
});
