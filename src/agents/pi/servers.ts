// pi has no flag for MCP servers, but an extension can add them for one session.
import type { CallRequest } from '../adapter.ts';
import { mapValues, scriptedServers } from '../shared/mcp-servers.ts';
import { writePrivate } from '../shared/scratch.ts';

export interface PiServers {
  flags: string[];
  /** Patterns for the servers' tools. Once pi is given one, it offers no tool of the user's own servers. */
  tools: string[];
}

export function piServers(request: CallRequest): PiServers {
  const servers = scriptedServers(request).filter(([, server]) => !('sse' in server));
  if (servers.length === 0) return { flags: [], tools: [] };
  const calls = servers.map(([name, server]) => {
    const address = 'url' in server ? { url: server.url, headers: mapValues(server.headers, asLiteral) } : server;
    // By default the model could reach the tools only by writing a script.
    return `  pi.registerMcpServer(${JSON.stringify(name)}, ${JSON.stringify({ ...address, exposure: 'direct' })});\n`;
  });
  const extension = writePrivate(request.scratch, 'mcp/servers.js', `export default (pi) => {\n${calls.join('')}};\n`);
  return {
    flags: ['--extension', 'builtin:mcp', '--extension', extension],
    tools: servers.map(([name]) => `mcp__${name.replace(/\W/g, '_')}__*`),
  };
}

/** pi would expand `$NAME`, and run a value that starts with `!`. */
function asLiteral(value: string): string {
  return value.replace(/\$|^!/g, '$$$&');
}
