// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of MCP servers.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readMcpFile } from '../../../src/config/mcp-file.ts';
import { validateGoal } from '../../../src/config/parse/validate.ts';
import { fillVariables, holdsSecret, shellServer } from '../../../src/core/goal/mcp.ts';
import type { McpReference } from '../../../src/core/journal/agent.ts';
import { readStoredServer, serversToStore } from '../../../src/runs/lifecycle/mcp-servers.ts';
import { tempFolder } from '../../support/project.ts';

const GENERATED = ['q7w2e9r4', 't1y6u3i8o5p0'].join('');
const SERVERS = {
  'aws.docs': {
    type: 'stdio',
    command: 'npx',
    args: ['--key', '${API_KEY}', ''],
    env: { PORT: 80, A: '' },
    timeout: 5,
  },
  far: { type: 'streamable-http', url: '${BASE:-https://a.example}/mcp' },
  old: { type: 'sse', url: 'https://a.example/sse', headers: { A: 'b' } },
  off: { command: 'x', disabled: true },
  pawl: { command: 'pawl', args: ['mcp'] },
};
const READ = {
  aws_docs: { command: 'npx', args: ['--key', '${API_KEY}', ''], env: { PORT: '80', A: '' } },
  far: { url: '${BASE:-https://a.example}/mcp', headers: {} },
  old: { url: 'https://a.example/sse', headers: { A: 'b' }, sse: true },
};

function saved(content: unknown, file = path.join(tempFolder(), '.mcp.json')): string {
  fs.writeFileSync(file, JSON.stringify(content));
  return file;
}

test.each([{ mcpServers: SERVERS }, { servers: SERVERS, inputs: [] }, SERVERS])(
  'a .mcp.json is read (%#)',
  (content) => {
    expect(readMcpFile(saved(content), '.mcp.json')).toEqual(READ);
  },
);

test('its content may be pasted into a goal', () => {
  expect(validateGoal({ mcp: { mcpServers: SERVERS } }).mcp).toEqual(READ);
});

test.each([
  [{ a: { type: 'ws', url: 'wss://a.example' } }, '.mcp.json: a.type: expected stdio, http or sse, found "ws"'],
  [{ a: { comand: 'x' } }, '.mcp.json: a: an MCP server needs "command" or "url"'],
  [{ 'a.b': { command: 'x' }, a_b: { command: 'y' } }, 'two servers would both be called "a_b"'],
  [['a'], '.mcp.json: expected a name for each server'],
])('the servers %j are refused', (mcpServers, message) => {
  expect(() => readMcpFile(saved({ mcpServers }), '.mcp.json')).toThrow(message);
});

test('variables are filled in everywhere but in a line for the shell', () => {
  const lookUp = (name: string, fallback?: string) => (name === 'SET' ? '$&; ${B}' : (fallback ?? 'none'));
  const server = { command: '${BIN:-/a b}', args: ['${SET:-no}', '${env:B}', '$B'], env: { A: '${B:-}' } };
  expect(fillVariables(server, lookUp)).toEqual({ command: '/a b', args: ['$&; ${B}', 'none', '$B'], env: { A: '' } });
  expect(fillVariables(READ.far, lookUp)).toMatchObject({ url: 'https://a.example/mcp' });
  expect(fillVariables(shellServer('x "${SET}"'), lookUp)).toEqual(shellServer('x "${SET}"'));
});

test.each([
  [{ env: { API_KEY: GENERATED } }, true],
  [{ env: { API_KEY: `\${API_KEY:-${GENERATED}}` } }, true],
  [{ args: ['--api-key', GENERATED] }, true],
  [{ args: [`postgres://me:${GENERATED}@db/shop`] }, true],
  [{ url: 'https://a.example', headers: { Authorization: `Bearer ${GENERATED}` } }, true],
  [{ url: `https://a.example?apiKey=${GENERATED}`, headers: {} }, true],
  [{ url: 'https://a.example', headers: { Authorization: 'Bearer ${TOKEN}' } }, false],
  [{ args: ['--project', GENERATED, 'postgres://postgres:postgres@localhost'], env: { MODE: 'quick' } }, false],
])('%j holds a secret: %s', (keys, expected) => {
  expect(holdsSecret({ command: 'x', args: [], env: {}, ...keys })).toBe(expected);
});

test('a run stores only where a file’s server is, and does not take one that has changed', () => {
  const server = { command: 'x', args: [], env: { API_KEY: GENERATED } };
  const file = saved({ mcpServers: { a: server } });
  const request = { mcp: '.mcp.json', cwd: tempFolder(), checkout: path.dirname(file), onFleet: false, agentSpecs: [] };
  const stored = serversToStore(request).servers.a as McpReference;
  expect(JSON.stringify(stored)).not.toContain(GENERATED);
  expect(() => serversToStore({ ...request, onFleet: true })).toThrow('"a" has a secret written out');
  expect(() => serversToStore({ ...request, mcp: { a: server } })).toThrow('"a" has a secret written out');

  saved({ mcpServers: { a: server, b: { command: 'y' } } }, file);
  expect(readStoredServer('a', stored)).toEqual(server);
  saved({ mcpServers: { a: { ...server, command: 'y' } } }, file);
  expect(readStoredServer('a', stored)).toEqual({ error: expect.stringContaining('has changed') });
  fs.rmSync(file);
  expect(readStoredServer('a', stored)).toEqual({ error: expect.stringContaining('no such file') });
});
