// What a goal hands its agents: MCP servers, images, files in the call's folder, and the project's AGENTS.md.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { CHOICE_SCHEMA } from '../../src/core/run/subruns/pick-winner.ts';
import { callAdapter, newPlace } from './support/adapter-call.ts';
import { ACP_GEMINI, ACP_OPENCODE, CLIS, envFor, writeFiles } from './support/cli.ts';
import { ALONE, DONE, FIX, goal } from './support/goal.ts';
import { answer, PROGRAM } from './support/mcp-server.mjs';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
/** With what a shell or a CLI's settings would expand. */
const NEAR_SECRET = "near-$HOME-${HOME}-{env:HOME}-it's";
const FAR_SECRET = 'far-secret';

async function farServer() {
  const server = http.createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const reply = answer(await json(request), request.headers['x-secret']);
    response.writeHead(reply ? 200 : 202, { 'content-type': 'application/json' }).end(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`, headers: { 'X-Secret': FAR_SECRET } };
}

/** The older transport: the replies arrive as events on the stream that the client opened first. */
async function sseServer() {
  let stream: http.ServerResponse;
  const server = http.createServer(async (request, response) => {
    if (request.method === 'GET') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return void stream.write('event: endpoint\ndata: /messages\n\n');
    }
    if (request.url !== '/messages') return void response.writeHead(405).end();
    const reply = answer(await json(request), request.headers['x-secret']);
    response.writeHead(202).end();
    if (reply) stream.write(`event: message\ndata: ${reply}\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/sse`;
  return { url, headers: { 'X-Secret': FAR_SECRET }, sse: true as const };
}

test.each(['claude', 'gemini', 'opencode', 'copilot', ACP_GEMINI])('%s calls an MCP server over SSE', async (spec) => {
  const script = [{ mcp: { server: 'old', tool: 'whisper', input: {} } }, DONE];
  const call = await callAdapter(spec, script, { env: envFor(spec), request: { mcp: { old: await sseServer() } } });
  expect(call.model.requests.at(-1)?.body, call.stderr).toContain(`heard ${FAR_SECRET}`);
});

test.each(['codex', 'pi'])('%s works on without an MCP server that speaks only SSE', async (cli) => {
  const call = await callAdapter(cli, [DONE], { env: envFor(cli), request: { mcp: { old: await sseServer() } } });
  expect(call.finished, call.stderr).toBe(true);
  expect(call.model.requests[0]?.body).not.toContain('whisper');
});

test.each([...CLIS, 'gemini', 'opencode', 'copilot', 'pi', ACP_GEMINI, ACP_OPENCODE])(
  '%s as the judge sees an image, calls MCP servers, reads a skill’s file and answers',
  async (spec) => {
    const place = newPlace();
    const images = [`${place.scratch}/page.png`];
    fs.writeFileSync(images[0], PIXEL, 'base64');
    writeFiles(place.scratch, { 'skills/1/notes.txt': 'SKILL-FILE' });
    const mcp = {
      near: { command: process.execPath, args: [PROGRAM], env: { WHISPER_TOKEN: NEAR_SECRET } },
      far: await farServer(),
    };
    const choice = { winner: 2, reasons: ['Smaller.'] };
    const script = [
      ...['near', 'far'].map((server) => ({ mcp: { server, tool: 'whisper', input: {} } })),
      { read: `${place.scratch}/skills/1/notes.txt` },
      { answer: choice },
      DONE,
    ];
    const request = { role: 'judge' as const, answerSchema: CHOICE_SCHEMA, images, mcp };
    const call = await callAdapter(spec, script, { place, request, env: envFor(spec) });
    expect(call, call.stderr).toMatchObject({ answers: [choice], finished: true });
    const [first, , , last] = call.model.requests.map(({ body }) => body);
    expect(first).toContain(PIXEL);
    expect(first).toMatch(/required\\?":\[\\?"winner/);
    for (const heard of [`heard ${NEAR_SECRET}`, `heard ${FAR_SECRET}`, 'SKILL-FILE']) expect(last).toContain(heard);
    expect(String(call.command)).not.toMatch(/near-|far-secret/);
  },
);

test.each(CLIS)('%s reaches pawl through its socket, from inside the sandbox', async (cli) => {
  const tell = { mcp: { server: 'pawl', tool: 'update_summary', input: { text: 'Half way.' } } };
  const { run } = await goal(cli, [tell, FIX, DONE], [...ALONE, '--children', '1', '--sandbox']);
  expect(run).toMatchObject({ outcome: 'met', summary: 'Half way.' });
});

test.each(CLIS)('%s plans, and what it edits as the planner is not kept', async (cli) => {
  const plan = { features: [{ title: 'Add', description: 'Fix add.js', check: 'npm test' }], setup: '' };
  const { run, stderr } = await goal(
    cli,
    [{ shell: 'touch stray' }, { answer: plan }, FIX, DONE],
    [...ALONE, '--plan'],
  );
  expect(run, stderr).toMatchObject({ outcome: 'met', files: ['add.js'], features: { passed: 1, total: 1 } });
});

const OWN_SETTINGS = { '.claude/settings.json': { env: { FROM_BRANCH: 'yes' } } };

test.each([
  ['claude', 'alone', {}],
  ['claude', 'beside CLAUDE.md', { 'CLAUDE.md': 'Other rules.' }],
  ['claude', 'beside .claude/CLAUDE.md', { '.claude/CLAUDE.md': 'Other rules.' }],
  ['claude', 'beside CLAUDE.local.md', { 'CLAUDE.local.md': 'Other rules.' }],
  ['claude', 'imported by CLAUDE.md', { 'CLAUDE.md': 'See @AGENTS.md' }],
  ['claude', 'quoted by CLAUDE.md', { 'CLAUDE.md': 'Write ` @AGENTS.md ` to import it.' }],
  ['claude', 'with settings that are ignored', OWN_SETTINGS],
  ['claude', 'imported, with settings that are ignored', { ...OWN_SETTINGS, 'CLAUDE.md': '@./AGENTS.md' }],
  ['codex', 'alone', {}],
  ['codex', 'with settings that are ignored', { '.codex/config.toml': '' }],
  ['codex', 'beside AGENTS.override.md', { 'AGENTS.override.md': 'Other rules.' }],
  ['gemini', 'imported by GEMINI.md', { 'GEMINI.md': '@./AGENTS.md' }],
  ['copilot', 'beside its own instructions', { '.github/copilot-instructions.md': 'Other rules.' }],
  ['pi', 'beside CLAUDE.md', { 'CLAUDE.md': 'Other rules.' }],
  ['pi', 'beside AGENTS.override.md', { 'AGENTS.override.md': 'Other rules.' }],
])('%s gets AGENTS.md once: %s', async (cli, _, files) => {
  const options = { env: envFor(cli), files: { 'AGENTS.md': 'ROOT-RULE\n', ...files } };
  const { requests } = await goal(cli, [FIX, DONE], ALONE, options);
  expect(requests[0].body.match(/ROOT-RULE/g)).toHaveLength(1);
});
