import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cmd } from '../../../src/agents/cmd.ts';
import { startCall } from '../../agents/fixtures/replay.ts';

test('a command finds its MCP servers in a file that only the user can read', async () => {
  const near = { command: 'docs', args: ['--stdio'], env: { TOKEN: 'made-up' } };
  const far = { url: 'https://example.invalid/mcp', headers: { Authorization: 'made-up' } };
  const file = (await startCall(cmd, { mcp: { near, far } })).env.PAWL_MCP_CONFIG;
  expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toEqual({ mcpServers: { near, far: { type: 'http', ...far } } });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});

test('a command with no servers inherits no such file', async () => {
  expect((await startCall(cmd)).env).toStrictEqual({ PAWL_MCP_CONFIG: undefined });
});
