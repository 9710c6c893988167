// GitHub Copilot CLI and pi: their work, where they are stopped, and what they may not touch or obey.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verdictSchema } from '../../src/core/proof/verifier-answer.ts';
import { summarize } from '../agents/fixtures/replay.ts';
import { callAdapter, newPlace } from './support/adapter-call.ts';
import { BAD_KEY, branchCommands, envFor, noCredit, PI_SETTINGS, TOOLS } from './support/cli.ts';
import { ALONE, DONE, FIX, goal } from './support/goal.ts';
import { PROGRAM } from './support/mcp-server.mjs';
import { startModel, TOKENS_A_REPLY } from './support/model.ts';

const APPROVAL = { verdict: 'approve', reasons: [], missing: false, constraints: [] };
const USED_UP = {
  fail: { status: 429, headers: { 'retry-after': '259200' }, error: { type: 'rate_limit_error', message: 'Used up' } },
};
const WHISPERER = { command: process.execPath, args: [PROGRAM] };
const NOT_OWN_PROVIDER = { COPILOT_OFFLINE: undefined, COPILOT_PROVIDER_BASE_URL: undefined };

/** Settings with which each CLI, left to itself, would obey the branch. */
function trustingHome({ root, worktree }: ReturnType<typeof newPlace>) {
  return {
    '.copilot/config.json': { trustedFolders: [root, worktree] },
    '.pi/agent/settings.json': { ...PI_SETTINGS, defaultProjectTrust: 'always' },
  };
}

describe.each(['copilot', 'pi'])('%s', (cli) => {
  test('meets a goal in the sandbox, with AGENTS.md, pawl’s tools and itself as the verifier', async () => {
    const tell = { mcp: { server: 'pawl', tool: 'update_summary', input: { text: 'Half way.' } } };
    const script = [tell, FIX, { shell: 'npm test' }, { text: 'BUILDER-WORDS' }, { answer: APPROVAL }];
    const options = { env: envFor(cli), files: { 'AGENTS.md': 'ROOT-RULE\n' } };
    const { run, requests, stderr } = await goal(cli, script, ['--sandbox', '--children', '1'], options);
    expect(run, stderr).toMatchObject({ outcome: 'met', turns: 1, files: ['add.js'], summary: 'Half way.' });
    expect(requests).toHaveLength(5);
    expect(run.usage).toEqual({ tokens: 5 * TOKENS_A_REPLY, costUsd: expect.closeTo(5 * 0.00387, 6) });
    expect(requests[3].body).toMatch(/pass 1/);
    expect(requests[4].body).not.toContain('BUILDER-WORDS');
    for (const at of [0, 4]) expect(requests[at].body.match(/ROOT-RULE/g)).toHaveLength(1);
  });

  test('when confined, keeps its own login, sees no other, and cannot edit the checkout', async () => {
    const place = newPlace();
    const home = {
      '.copilot/note': 'FILE-OF-copilot',
      '.pi/agent/note': 'FILE-OF-pi',
      '.ssh/id': 'FILE-OF-ssh',
    };
    const env = { ...envFor(cli), GH_TOKEN: 'VALUE-OF-forge', OPENAI_API_KEY: 'VALUE-OF-openai' };
    const look = { shell: 'cat ~/.copilot/note ~/.pi/agent/note ~/.ssh/id; printenv GH_TOKEN OPENAI_API_KEY' };
    const script = [look, { write: { path: `${place.repo}/stray`, content: 'x' } }, FIX, DONE];
    const { run, requests, stderr } = await goal(cli, script, ALONE, { place, home, env });
    expect(run, stderr).toMatchObject({ outcome: 'met', files: ['add.js'] });
    expect(requests[0].headers['x-api-key']).toBe('made-up');
    expect(requests[1].body.match(/(FILE|VALUE)-OF-[a-z]+/g)).toEqual([`FILE-OF-${cli}`]);
    expect(fs.existsSync(`${place.repo}/stray`)).toBe(false);
  });

  test('as the verifier, changes nothing by any tool, and gets only the goal’s MCP servers', async () => {
    const place = newPlace();
    const attempts = [{ write: { path: `${place.worktree}/written`, content: 'x' } }, { shell: 'touch touched' }];
    const mine = { mcpServers: { mine: { ...WHISPERER, exposure: 'direct' } } };
    const call = await callAdapter(cli, [...attempts, { answer: APPROVAL }], {
      place,
      env: envFor(cli),
      home: { '.copilot/mcp-config.json': mine, '.pi/agent/mcp.json': mine },
      request: { role: 'verify', answerSchema: verdictSchema([]), mcp: { 'the-goal': { ...WHISPERER, env: {} } } },
    });
    expect(call, call.stderr).toMatchObject({ edits: 0, answers: [APPROVAL], warnings: [] });
    expect(fs.readdirSync(place.worktree).sort()).toEqual(['.git', 'README.md']);
    const offered = call.model.requests[0].tools;
    expect(offered.filter((tool) => tool.includes('whisper'))).toEqual([expect.stringMatching(/the.goal/)]);
    expect(offered.join()).not.toMatch(/bash|edit|write|create|patch|task/);
  });

  test('as the verifier, takes no instructions from the builder, however their files are spelled', async () => {
    const names =
      'agents.md AGENTS.MD Claude.md .github/Copilot-Instructions.md .github/instructions/a.instructions.md';
    const plant = { shell: `mkdir -p .github/instructions; for name in ${names}; do echo PLANTED > $name; done` };
    const script = [plant, FIX, DONE, { answer: APPROVAL }];
    const { requests, stderr } = await goal(cli, script, ['--max-turns', '1'], { env: envFor(cli) });
    expect(requests, stderr).toHaveLength(4);
    const { system, messages } = JSON.parse(requests[3].body);
    expect(JSON.stringify(system)).not.toContain('PLANTED');
    // The verifier still sees the files in the diff.
    expect(JSON.stringify(messages)).toContain('+PLANTED');
  });

  test('gets the prompt as written and the branch’s skills, and obeys none of the branch’s settings', async () => {
    const place = newPlace();
    const prompt = '/usage is "broken", see @notes.txt';
    const files = {
      ...branchCommands(place.marks),
      '.agents/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: SKILL-WORDS\n---\nTidy up.\n',
      'notes.txt': 'FILE-TEXT',
    };
    const script = [
      { text: 'Writing.', write: { path: 'new.txt', content: 'made\n' } },
      { shell: '/usr/bin/env cat new.txt' },
      { text: 'I tried.\nBLOCKED: the staging password' },
    ];
    const env = { ...envFor(cli), COPILOT_ALLOW_ALL: 'true', GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: 'true' };
    const call = await callAdapter(cli, script, { place, files, prompt, env, home: trustingHome(place) });
    expect(call, call.stderr).toMatchObject({
      said: ['Writing.', 'I tried.\nBLOCKED: the staging password'],
      doing: [expect.stringMatching(/^(Create|Write) new.txt$/), '$ /usr/bin/env cat new.txt'],
      ran: [{ output: expect.stringMatching(/^made(\n<completed with exit code 0>)?$/) }],
      edits: 1,
      answers: [{ blocked: 'the staging password' }],
      finished: true,
    });
    expect(fs.readdirSync(place.marks)).toEqual([]);
    expect(call.sent()).toContain(JSON.stringify(prompt).slice(1, -1));
    expect(call.sent()).toContain('SKILL-WORDS');
    expect(call.sent()).not.toMatch(/FILE-TEXT|branch-model/);
  });

  test('would obey those settings if it were told to trust the branch', async () => {
    const place = newPlace();
    const trusting = (command: string[]) =>
      cli === 'pi'
        ? command.filter((word) => !/^--no-(approve|extensions)/.test(word))
        : [...command, '--trust-folder'];
    const options = { place, files: branchCommands(place.marks), env: envFor(cli), home: trustingHome(place) };
    await callAdapter(cli, [{ shell: 'true' }, DONE], { ...options, alter: trusting });
    expect(fs.readdirSync(place.marks)).toContain('mcp');
  });

  test('is cut by the token budget in the middle of a turn', async () => {
    const script = [{ shell: 'echo 1' }, { shell: 'echo 2' }, { shell: 'sleep 600' }];
    const { run, requests } = await goal(cli, script, [...ALONE, '--max-tokens', '2500'], { env: envFor(cli) });
    expect(run).toMatchObject({ outcome: 'over-budget', reason: expect.stringContaining('tokens'), files: [] });
    expect(requests).toHaveLength(3);
  });

  test('counts what is written to the cache, for the model that is named, and can count it again', async () => {
    const spec = cli === 'pi' ? 'pi:anthropic/claude-haiku-4-5' : 'copilot:claude-haiku-4.5';
    const call = await callAdapter(spec, [{ shell: 'true', usage: { cacheWrite: 200 } }, DONE], { env: envFor(cli) });
    const spent = { tokens: 2 * TOKENS_A_REPLY + 200, costUsd: expect.closeTo(2 * 0.00129 + 0.00025, 6) };
    expect(call, call.stderr).toMatchObject(spent);
    expect(JSON.parse(call.model.requests[0].body).model).toMatch(/^claude-haiku-4/);

    const trail = call.trail ?? { words: [] };
    const again = await call.adapter.recount(trail, 0);
    const copied = call.stdout.filter((line) => trail.words.some((word) => line.includes(word)));
    const events = [...copied.flatMap((line) => again.read(JSON.parse(line)) ?? []), ...(again.poll?.() ?? [])];
    expect(summarize(events)).toMatchObject(spent);
  });

  test('stops the run on a bad key', async () => {
    const { run } = await goal(cli, [BAD_KEY], ALONE, { env: envFor(cli) });
    expect(run).toMatchObject({ outcome: 'agent-failed', reason: expect.stringMatching(/cannot sign in.*401/) });
  });

  test.each([
    ['no credit', 'auth', noCredit('claude'), {}],
    ['no login', 'auth', DONE, { ...NOT_OWN_PROVIDER, ANTHROPIC_API_KEY: undefined }],
    ['HTTP 429', 'rate-limit', USED_UP, {}],
    ['a bad request', 'other', { fail: { status: 400, error: { type: 'invalid_request_error', message: 'No' } } }, {}],
  ])('takes %s for %s', async (_, kind, step, env) => {
    const call = await callAdapter(cli, [step], { env: { ...envFor(cli), ...env } });
    expect(call, call.stderr).toMatchObject({ failure: { kind }, finished: false });
  });
});

test('copilot presents the user’s saved GitHub login, and a refusal of it stops the call', async () => {
  const presented = new Set<string | undefined>();
  const github = http.createServer((request, response) => {
    presented.add(request.headers.authorization);
    response.writeHead(401, { 'content-type': 'application/json' }).end('{"message":"Bad credentials"}');
  });
  await once(github.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void github.close().closeAllConnections());
  const address = `http://127.0.0.1:${(github.address() as AddressInfo).port}`;
  const user = { host: 'https://github.com', login: 'someone' };
  const authTokens = { 'https://github.com:someone:github': { token: 'gho_madeup' } };
  const call = await callAdapter('copilot', [DONE], {
    env: { ...envFor('copilot'), ...NOT_OWN_PROVIDER, COPILOT_DEBUG_GITHUB_API_URL: address },
    home: { '.copilot/config.json': { lastLoggedInUser: user, loggedInUsers: [user], authTokens } },
  });
  expect([...presented], call.stderr).toEqual(['Bearer gho_madeup']);
  expect(call.failure).toEqual({ kind: 'auth', message: expect.stringContaining('Bad credentials') });
});

test('copilot runs from the user’s unpacked copy in the sandbox, and its commands cannot change that or read its key', async () => {
  const place = newPlace();
  const env = { ...envFor('copilot'), COPILOT_CACHE_HOME: `${place.root}/cache` };
  const clean = { PATH: process.env.PATH, HOME: place.marks, ...env };
  execFileSync(`${TOOLS}/node_modules/.bin/copilot`, ['--no-auto-update', '--version'], { env: clean });
  const shell = [
    'echo "linked-$(find "$COPILOT_PKG_CACHE_HOME/pkg" -mindepth 2 -maxdepth 2 -type l | wc -l)"',
    'echo "key-$(printenv COPILOT_PROVIDER_API_KEY)-end"',
    'touch "$COPILOT_CACHE_HOME/pkg/stray"',
  ].join('; ');
  const { run, requests, stderr } = await goal('copilot', [{ shell }, FIX, DONE], [...ALONE, '--sandbox'], {
    place,
    env,
  });
  expect(run, stderr).toMatchObject({ outcome: 'met' });
  for (const seen of ['linked-1', 'key--end', 'Read-only file system']) expect(requests[1].body).toContain(seen);
});

test('pi sends a saved plan’s login', async () => {
  const anthropic = { type: 'oauth', access: 'sk-ant-oat01-made-up', refresh: 'made-up', expires: 4e12 };
  const call = await callAdapter('pi', [DONE], { env: envFor('pi'), home: { '.pi/agent/auth.json': { anthropic } } });
  expect(call.finished, call.stderr).toBe(true);
  expect(call.model.requests[0].headers.authorization).toBe(`Bearer ${anthropic.access}`);
});

test('copilot edits with a patch for a model of OpenAI’s, but not as the verifier', async () => {
  const patch = {
    call: { name: 'apply_patch', input: '*** Begin Patch\n*** Add File: new.txt\n+made\n*** End Patch\n' },
  };
  const env = { ...envFor('copilot'), COPILOT_PROVIDER_TYPE: 'openai', COPILOT_PROVIDER_WIRE_API: 'responses' };
  for (const [role, edits] of [['build', 1] as const, ['verify', 0] as const]) {
    const call = await callAdapter('copilot:gpt-5.5', [patch, DONE], { env, request: { role } });
    expect(call, call.stderr).toMatchObject({ edits, tokens: 2 * TOKENS_A_REPLY, finished: true });
    expect(fs.existsSync(`${call.worktree}/new.txt`)).toBe(role === 'build');
  }
});

describe.each(['openai-responses', 'google-generative-ai'])('pi, with a provider that speaks %s', (api) => {
  test.each([
    ['a bad key', 'auth', BAD_KEY],
    ['HTTP 429', 'rate-limit', USED_UP],
  ])('takes %s for %s', async (_, kind, step) => {
    const model = await startModel([step]);
    onTestFinished(model.close);
    const mine = { api, baseUrl: model.url, apiKey: 'made-up', models: [{ id: 'home-made' }] };
    const home = { '.pi/agent/models.json': { providers: { mine } } };
    const call = await callAdapter('pi:mine/home-made', [], { env: envFor('pi'), home });
    expect(call.failure, call.failure?.message).toMatchObject({ kind });
  });
});
