// Plans, gates and MCP clients, for tests of runs with more than one agent.
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { PAWL, until } from './project.ts';

export const featureFixing = (name) => ({ title: `Fix ${name}`, check: `! grep -q 777 src/${name}.js` });

/** In an agent: does what the feature in its prompt asks for. */
export const FEATURE = `wanted=$(sed -n 's/^Build feature [0-9]*, and only that: [A-Za-z]* //p' "$(dirname "$0")/$CALL/prompt")`;

/** In an agent: a rate limit that lifts in an hour. */
export const LIMITED = `echo '{"type":"error","kind":"rate-limit","retryAfterMs":3600000}'; exit 1`;

export function planner(p, features, more = {}) {
  const file = path.join(fs.mkdtempSync(path.join(p.notes, 'plan-')), 'answer');
  fs.writeFileSync(file, `${JSON.stringify({ type: 'result', value: { features, ...more } })}\n`);
  return p.agent(`usage 7; cat '${file}'`);
}

/** Starts a goal, and returns once its agent has written to the note `in`. */
export async function begun(p, args) {
  const started = p.start([...args, '--json']);
  await until(() => p.note('in') || started.child.exitCode !== null, 'the agent');
  const [{ id }] = await p.json(['runs']);
  return {
    ...started,
    id,
    go: () => fs.writeFileSync(path.join(p.notes, 'go'), ''),
    result: () => started.done.then(({ code, stdout, stderr }) => ({ ...JSON.parse(stdout), code, stderr })),
  };
}

/** The SDK's own client, on `pawl mcp`. `call` returns a tool's value, or `{ error }`. */
export async function mcpClient(p, env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [PAWL, 'mcp'], cwd: p.repo, env: { ...p.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  return {
    close: () => client.close(),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    schemaOf: async (tool) => (await client.listTools()).tools.find(({ name }) => name === tool).inputSchema,
    async call(name, given = {}) {
      const { isError, content } = await client.callTool({ name, arguments: given });
      const { text } = content[0];
      return isError ? { error: text } : /^[[{]/.test(text) ? JSON.parse(text) : text;
    },
  };
}
