// The MCP servers of a call, in forms that keep their secrets off every command line.
import path from 'node:path';
import { shellLineOf } from '../../core/goal/mcp.ts';
import type { McpServer } from '../../core/journal/agent.ts';
import { shellQuote } from '../../core/shared/text.ts';
import { type Env, isProgram, which } from '../../process/which.ts';
import type { CallRequest } from '../adapter.ts';
import { writePrivate } from './scratch.ts';

/**
 * Wraps each local server in a script that sets its variables. Otherwise the CLIs would expand `$NAME` or `{env:NAME}`
 * in the values, each in its own way, and Codex would need the values as arguments.
 */
export function scriptedServers({ mcp = {}, scratch }: CallRequest): [name: string, server: McpServer][] {
  return Object.entries(mcp).map(([name, server]) => {
    if ('url' in server) return [name, server];
    const exports = Object.entries(server.env).map(([key, value]) => `export ${shellQuote(`${key}=${value}`)}\n`);
    const script = `${exports.join('')}exec ${[server.command, ...server.args].map(shellQuote).join(' ')}\n`;
    return [name, { command: '/bin/sh', args: [writePrivate(scratch, `mcp/${name}.sh`, script)], env: {} }];
  });
}

/** Writes the `{"mcpServers":…}` file that most clients read. Undefined when there are no servers. */
export function writeServersFile(scratch: string, servers: [name: string, server: McpServer][]): string | undefined {
  if (servers.length === 0) return undefined;
  const typed = servers.map(([name, server]) => [
    name,
    'url' in server ? { type: transportOf(server), url: server.url, headers: server.headers } : server,
  ]);
  return writePrivate(scratch, 'mcp.json', { mcpServers: Object.fromEntries(typed) });
}

export function transportOf({ sse }: { sse?: true }): 'http' | 'sse' {
  return sse ? 'sse' : 'http';
}

/**
 * The name of the server's program, if that is not installed. A shell command is checked only if it is a simple one.
 */
export function missingProgram(server: McpServer, cwd: string, env: Env): string | undefined {
  if ('url' in server) return undefined;
  const line = shellLineOf(server);
  const program = line ? /^(?:exec +)?([\w./-]+)(?: [^;&|\n]*)?$/.exec(line)?.[1] : server.command;
  if (!program) return undefined;
  const found = program.includes('/')
    ? isProgram(path.resolve(cwd, program))
    : which(program, { ...env, ...server.env });
  return found ? undefined : program;
}

export function mapValues(values: Record<string, string>, change: (value: string, at: number) => string): object {
  return Object.fromEntries(Object.entries(values).map(([key, value], at) => [key, change(value, at)]));
}
