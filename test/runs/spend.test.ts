// What an agent has reported is counted once, however pawl ends.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FIXTURES } from '../agents/fixtures/replay.ts';
import { killedAt } from '../support/killer.ts';
import { loopProject, REPORT } from '../support/loops.ts';
import { expectOutcome, project, QUICK, until } from '../support/project.ts';

/** In an agent: goes on once the test has frozen pawl, and says so when `script` is done. */
const whileFrozen = (script: string) =>
  `touch $NOTES/ready-$CALL; until [ -e $NOTES/frozen-$CALL ]; do sleep 0.02; done; ${script}; touch $NOTES/done-$CALL; sleep 600`;

/** Kills pawl after the agent has printed what pawl has had no chance to read. */
async function killUnread(p, args: string[], call = 1) {
  const { child, done } = p.start(args);
  const noted = (name: string) => until(() => fs.existsSync(path.join(p.notes, `${name}-${call}`)), name);
  await noted('ready');
  child.kill('SIGSTOP');
  fs.writeFileSync(path.join(p.notes, `frozen-${call}`), '');
  await noted('done');
  child.kill('SIGKILL');
  await done;
  return (await p.json(['runs']))[0].id;
}

test('a report that was still in the pipe is counted, after each of two kills', async () => {
  const p = project();
  const agent = p.agent(`usage 1 0.01; if [ $CALL -lt 3 ]; then ${whileFrozen('usage 100 1')}; fi; fix add mul neg`);
  const id = await killUnread(p, p.goalArgs(agent, '--check', QUICK));
  await killUnread(p, ['resume', id], 2);
  expect(await p.json(['resume', id])).toMatchObject({ outcome: 'met', usage: { tokens: 203, costUsd: 2.03 } });
  expect(fs.readdirSync(path.join(p.env.PAWL_HOME, 'runs', id)).filter((name) => !/^\d/.test(name))).toEqual([]);
});

test('a report that was read and not yet stored is counted by a stop, also if the first stop is killed', async () => {
  const p = project();
  const agent = p.agent('usage 100 1; sleep 600');
  await p.pawl(p.goalArgs(agent, '--check', QUICK), killedAt(p, 'spent due'));
  const [{ id, usage }] = await p.json(['runs']);
  expect(usage.tokens).toBe(null);
  expect((await p.pawl(['stop', id], killedAt(p, 'spent due'))).code).toBe(null);
  expect(await p.json(['stop', id])).toMatchObject({ outcome: 'stopped', usage: { tokens: 100, costUsd: 1 } });
});

test('a report after a flood of output is counted, and the flood is not kept', { tags: ['long'] }, async () => {
  const p = project();
  const flood = `yes 'some words' | head -c 50000000; head -c 50000000 /dev/zero; echo; sleep 0.5`;
  const agent = p.agent(`usage 1; ${flood}; ${whileFrozen('usage 100')}`);
  const id = await killUnread(p, p.goalArgs(agent, '--check', QUICK));
  const folder = path.join(p.env.PAWL_HOME, 'runs', id);
  const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size);
  expect(Math.max(...sizes)).toBeLessThan(6_000_000);
  expect((await p.json(['stop', id])).usage.tokens).toBe(101);
});

test('the daily books get it too', async () => {
  const p = loopProject();
  const agent = p.agent(`usage 1 0.01; if [ $CALL = 1 ]; then ${whileFrozen('usage 100 1')}; fi; ${REPORT}`);
  p.loop('look', { agent }, 'Look around.');
  const id = await killUnread(p, ['fire', 'look']);
  expectOutcome(await p.json(['resume', id]), 'reported');
  expect((await p.status('look')).today).toEqual({ tokens: 102, costUsd: 1.02, runs: 1 });
});

test('a child’s report reaches its parent', async () => {
  const p = project();
  const planner = p.agent(`answer '{"features":[{"title":"Add","check":"! grep -q 777 src/add.js"}]}'`);
  const agent = p.agent(`usage 1; ${whileFrozen('usage 100')}`);
  const id = await killUnread(p, p.goalArgs(agent, '--check', QUICK, '--plan', '--planner', planner.spec));
  expect((await p.json(['stop', id])).usage.tokens).toBe(101);
  expect((await p.json(['runs', '--children'])).map(({ usage }) => usage.tokens)).toEqual([101, 101]);
});

test('a trial’s report reaches its eval', { tags: ['long'] }, async () => {
  const p = project();
  const past = await p.quick(p.agent('fix add mul neg'));
  await p.json(['eval', 'save', past.id]);
  const agent = p.agent(`usage 1; ${whileFrozen('usage 100')}`);
  const id = await killUnread(p, ['eval', 'run', '--agent', agent.spec, '--concurrency', '1']);
  expect((await p.json(['stop', id])).usage.tokens).toBe(101);
});

/** A program under a CLI's name, which answers a question about its login or its sandbox with nothing. */
function fakeCli(p, name: string, script: string) {
  const { spec } = p.agent(script);
  const text = `#!/bin/sh\ncase "$*" in *status*) exit 1;; --version | sandbox*) exit;; esac\nexec ${spec.slice('cmd:'.length)}\n`;
  fs.writeFileSync(path.join(p.bin, name), text, { mode: 0o755 });
  return { spec: name };
}

const GEMINI_REPLY = { id: 'a', model: 'gemini-2.5-pro', tokens: { input: 1400, cached: 400, total: 1450 } };
const OPENCODE_STEP = {
  reason: 'tool-calls',
  cost: 1,
  tokens: { input: 1000, output: 50, reasoning: 0, cache: { read: 0, write: 0 } },
};

test.each([
  ['claude', `head -n 12 ${FIXTURES}/claude-work.jsonl`, `tail -n +13 ${FIXTURES}/claude-work.jsonl`, 3150],
  [
    'codex',
    `head -n 1 ${FIXTURES}/codex-work.jsonl | tee $NOTES/thread`,
    `day=~/.codex/sessions/$(date +%Y/%m/%d); mkdir -p $day
     cp ${FIXTURES}/codex-work.rollout-1.jsonl $day/rollout-now-$(cut -d'"' -f8 $NOTES/thread).jsonl`,
    3150,
  ],
  [
    'gemini',
    'chats=$GEMINI_CLI_HOME/.gemini/tmp/project/chats; mkdir -p $chats',
    `echo '${JSON.stringify(GEMINI_REPLY)}' > $chats/session.jsonl`,
    1050,
  ],
  ['opencode', 'true', `echo '${JSON.stringify({ type: 'step_finish', part: OPENCODE_STEP })}'`, 1050],
])('what %s reported to a pawl that never read it is counted', async (name, before, unread, tokens) => {
  const p = project();
  const agent = fakeCli(p, name, `${before}; sleep 0.3; ${whileFrozen(unread)}`);
  const id = await killUnread(p, p.goalArgs(agent, '--check', QUICK));
  expect((await p.json(['stop', id])).usage).toEqual({ tokens, costUsd: expect.any(Number) });
});

test('the cost budget stops a model with no price in mid-turn, and says that it is an estimate', async () => {
  const p = project();
  const agent = fakeCli(p, 'claude', `sed '$d' ${FIXTURES}/claude-unpriced.jsonl; sleep 600`);
  const run = await p.quick(agent, '--max-cost', '0.01');
  expectOutcome(run, 'over-budget');
  expect(run.usage.estimatedUsd).toBe(run.usage.costUsd);
  expect(run.reason).toContain('$0.02 (estimate) spent of $0.01');
  expect((await p.pawl(['runs'])).stdout).toContain('$0.02 (estimate)');
});
