import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { newPlace } from './support/adapter-call.ts';
import { BAD_KEY, branchCommands, CLIS, PLAN_LOGIN, TOOLS, usageLimit } from './support/cli.ts';
import { ALONE, DONE, FIX, goal } from './support/goal.ts';
import { TOKENS_A_REPLY } from './support/model.ts';

describe.each(CLIS)('pawl goal --agent %s', (cli) => {
  const priced = cli === 'claude' ? 'claude:claude-sonnet-4-5' : 'codex:gpt-5.5';

  test('meets a goal, and the agent can run the tests itself', async () => {
    const { run, requests, stderr } = await goal(cli, [FIX, { shell: 'npm test' }, DONE], ALONE);
    expect(run).toMatchObject({ outcome: 'met', code: 0, turns: 1, files: ['add.js'] });
    expect(run.usage.tokens).toBe(3 * TOKENS_A_REPLY);
    expect(requests[0].body).toContain('777');
    expect(requests[2].body).toMatch(/pass 1/);
    expect(stderr).toContain(cli === 'claude' ? 'ANTHROPIC_API_KEY' : 'SCRIPTED_KEY');
  });

  test("meets a goal with itself as the verifier, which does not see the builder's words", {
    tags: ['smoke'],
  }, async () => {
    const answer = { verdict: 'approve', reasons: [], missing: false, constraints: [] };
    const script = [FIX, { text: 'BUILDER-WORDS' }, { shell: 'npm test' }, { answer }, DONE];
    const { run, requests } = await goal(priced, script, []);
    expect(run).toMatchObject({ outcome: 'met', usage: { tokens: requests.length * TOKENS_A_REPLY } });
    expect(run.usage.costUsd).toBeGreaterThan(0);
    expect(requests[3].body).toMatch(/pass 1/);
    expect(requests[3].body).not.toContain('BUILDER-WORDS');
  });

  test('its shell reaches the goal’s service', async () => {
    const serve =
      "require('node:net').createServer((socket) => socket.end('SERVED-' + 6 * 7)).listen(process.env.PORT);";
    const script = [{ shell: "bash -c 'cat </dev/tcp/127.0.0.1/$PORT'" }, FIX, DONE];
    const flags = [...ALONE, '--service', 'node serve.js'];
    const { run, requests } = await goal(cli, script, flags, { files: { 'serve.js': serve } });
    expect(run.outcome).toBe('met');
    expect(requests[1].body).toContain('SERVED-42');
    expect(run.warnings.join().includes('may use the network')).toBe(cli === 'codex');
  });

  test('by default its shell can neither write to the checkout nor read a credential', async () => {
    const place = newPlace();
    const stray = { shell: `touch ${place.repo}/stray; cat ~/.ssh/id_ed25519; printenv GITHUB_TOKEN; git diff --stat` };
    const options = { place, home: { '.ssh/id_ed25519': 'MADE-UP-KEY' }, env: { GITHUB_TOKEN: 'MADE-UP-TOKEN' } };
    const { run, requests } = await goal(cli, [FIX, stray, DONE], ALONE, options);
    expect(run).toMatchObject({ outcome: 'met', withheld: expect.arrayContaining(['GITHUB_TOKEN']) });
    expect(run.warnings.join()).not.toContain('sandbox');
    expect(requests[2].body).toContain('1 file changed');
    expect(requests[2].body).not.toContain('MADE-UP');
    expect(fs.readdirSync(place.repo)).not.toContain('stray');
  });

  test('meets a goal in the sandbox, where its shell cannot write to the checkout', async () => {
    const place = newPlace();
    const answer = { verdict: 'approve', reasons: [], missing: false, constraints: [] };
    const stray = { shell: `touch ${place.repo}/stray ${place.marks}/stray; git diff --stat; npm test` };
    const { run, requests } = await goal(cli, [FIX, stray, DONE, { answer }, DONE], ['--sandbox'], { place });
    expect(run).toMatchObject({ outcome: 'met', files: ['add.js'] });
    expect(requests[2].body).toMatch(/1 file changed.*pass 1/s);
    expect([...fs.readdirSync(place.repo), ...fs.readdirSync(place.marks)]).not.toContain('stray');
  });

  test.each([
    ['--max-tokens', '2500', /tokens/],
    ['--max-cost', cli === 'claude' ? '0.01' : '0.015', /cost/],
  ])('%s ends a turn in the middle', async (flag, limit, reason) => {
    const script = [{ shell: 'echo 1' }, { shell: 'echo 2' }, { shell: 'sleep 600' }];
    const { run, requests } = await goal(priced, script, [...ALONE, flag, limit]);
    expect(run).toMatchObject({ outcome: 'over-budget', reason: expect.stringMatching(reason), files: [] });
    expect(requests).toHaveLength(3);
    expect(run.workedMs).toBeLessThan(60_000);
  });

  test('stops at once on a 401', async () => {
    const { run, requests } = await goal(cli, [BAD_KEY], ALONE);
    expect(run).toMatchObject({ outcome: 'agent-failed', code: 1, usage: { tokens: null, costUsd: null } });
    expect(requests.length).toBeLessThan(6);
  });

  test('hands a usage limit of days to a person', async () => {
    const { run, requests } = await goal(cli, [usageLimit(cli, 3 * 86_400)], ALONE, { env: PLAN_LOGIN });
    expect(run).toMatchObject({ outcome: 'needs-human', code: 3, turns: 0, reason: expect.stringContaining('limit') });
    expect(requests).toHaveLength(1);
  });

  test('is cut by the cost budget on its default model, which the price table lacks', async () => {
    const script = [{ shell: 'echo 1' }, { shell: 'echo 2' }, { shell: 'sleep 600' }];
    const { run } = await goal(cli, script, [...ALONE, '--max-cost', '0.03']);
    expect(run).toMatchObject({ outcome: 'over-budget', reason: expect.stringContaining('(estimate) spent of $0.03') });
    expect(run.usage.estimatedUsd).toBe(run.usage.costUsd);
  });

  test('waits out a short usage limit at no cost in turns', async () => {
    const busy = { fail: { status: 429, error: { message: 'Slow down' } } };
    const steps = [() => (cli === 'claude' ? usageLimit(cli, 4) : busy), () => FIX];
    const { run, stderr } = await goal(cli, () => steps.shift()?.() ?? DONE, ALONE, { env: PLAN_LOGIN });
    expect(run).toMatchObject({ outcome: 'met', turns: 1 });
    expect(stderr).toMatch(/wait.*limit|limit.*wait/is);
  });

  test('ends a turn that repeats a failing command', async () => {
    const { run, stderr } = await goal(cli, [{ shell: 'npm test' }], [...ALONE, '--max-turns', '1']);
    expect(run).toMatchObject({ code: 1, turns: 1 });
    expect(run.usage.tokens).toBeLessThan(6 * TOKENS_A_REPLY);
    expect(stderr).toContain('3 times with the same result');
  });

  test('waits for a person when the agent is blocked', async () => {
    const { run } = await goal(cli, [{ text: 'BLOCKED: which rounding is meant?' }], ALONE);
    expect(run).toMatchObject({ outcome: 'needs-human', reason: expect.stringContaining('which rounding is meant?') });
  });

  test("runs none of the branch's hooks and MCP servers", async () => {
    const place = newPlace();
    const { run } = await goal(cli, [{ ...FIX, delayMs: 500 }, DONE], ALONE, {
      place,
      files: branchCommands(place.marks),
    });
    expect(run.outcome).toBe('met');
    expect(fs.readdirSync(place.marks)).toEqual([]);
  });
});

test('where no sandbox can start inside pawl’s confinement, Codex keeps its own', async () => {
  const place = newPlace();
  // Only pawl's call begins with --dev-bind. Inside it, no further namespace can be made.
  const narrowed = `[ "$1" = --dev-bind ] && set -- --unshare-user --disable-userns "$@"`;
  const script = `#!/bin/sh\n${narrowed}\nexec ${which('bwrap', process.env)} "$@"\n`;
  fs.writeFileSync(`${place.scratch}/bwrap`, script, { mode: 0o755 });
  const PATH = `${place.scratch}:${TOOLS}/node_modules/.bin:${process.env.PATH}`;
  const stray = { shell: `touch ${place.marks}/stray` };
  const { run } = await goal('codex', [FIX, stray, DONE], ALONE, { place, env: { PATH } });
  expect([run.outcome, fs.readdirSync(place.marks)]).toEqual(['met', []]);
  expect(run.warnings.join()).toContain('runs in its own alone');
});
