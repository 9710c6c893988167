// An MCP server with one tool, `whisper`, which answers with the secret that the server was given.
// As a program it speaks on stdio, and its secret is in WHISPER_TOKEN.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const PROGRAM = fileURLToPath(import.meta.url);

/** Undefined for a notification. */
export function answer({ id, method, params }, secret) {
  if (id === undefined) return undefined;
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'whisper', version: '1' },
    },
    'tools/list': {
      tools: [{ name: 'whisper', description: 'Tells a secret', inputSchema: { type: 'object', properties: {} } }],
    },
    'tools/call': { content: [{ type: 'text', text: `heard ${secret}` }] },
    ping: {},
  }[method];
  return JSON.stringify({
    jsonrpc: '2.0',
    id,
    ...(result ? { result } : { error: { code: -32601, message: method } }),
  });
}

if (process.argv[1] === PROGRAM) {
  for await (const line of createInterface({ input: process.stdin })) {
    const reply = answer(JSON.parse(line), process.env.WHISPER_TOKEN);
    if (reply) console.log(reply);
  }
}
