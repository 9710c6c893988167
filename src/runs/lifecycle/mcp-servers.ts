// What a run stores of its MCP servers, and how it gets them back. No secret goes into the store.
import { createHash } from 'node:crypto';
import { MANIFESTS } from '../../agents/manifests.ts';
import { findUserFile } from '../../config/context.ts';
import { readMcpFile } from '../../config/mcp-file.ts';
import { holdsSecret } from '../../core/goal/mcp.ts';
import type { McpReference, McpServer } from '../../core/journal/agent.ts';
import { InputError } from '../../core/shared/errors.ts';

export interface ServersRequest {
  /** The servers, or the path of a .mcp.json. */
  mcp: Record<string, McpServer> | string;
  cwd: string;
  checkout: string;
  /** The run goes to the fleet, whose workers cannot read this machine's files. */
  onFleet: boolean;
  agentSpecs: readonly string[];
}

export interface StoredServers {
  servers: Record<string, McpServer | McpReference>;
  warnings: string[];
}

export function serversToStore({ mcp, cwd, checkout, onFleet, agentSpecs }: ServersRequest): StoredServers {
  const file = typeof mcp === 'string' ? findUserFile(mcp, cwd, checkout) : '';
  const servers = Object.entries(typeof mcp === 'string' ? readMcpFile(file, mcp) : mcp);
  const stored = servers.map(([name, server]): [string, McpServer | McpReference] => {
    if (file && !onFleet) return [name, { file, digest: digestOf(server) }];
    if (!holdsSecret(server)) return [name, server];
    throw new InputError(
      `The MCP server "${name}" has a secret written out, which would be stored with the run. Put it in a variable, and write \${NAME} in its place.`,
    );
  });
  const withoutSse = MANIFESTS.filter(
    ({ name, lacksSse }) => lacksSse && agentSpecs.some((spec) => spec.split(':')[0] === name),
  );
  const warnings = servers
    .filter(([, server]) => 'sse' in server)
    .flatMap(([name]) =>
      withoutSse.map((cli) => `${cli.name} takes no MCP server over SSE, so it works without "${name}".`),
    );
  return { servers: Object.fromEntries(stored), warnings };
}

/** Reads a server from its file again. One that has changed is refused: the checkout may be on another branch by now. */
export function readStoredServer(name: string, { file, digest }: McpReference): McpServer | { error: string } {
  try {
    const server = readMcpFile(file, file)[name];
    return server && digestOf(server) === digest ? server : { error: `It has changed in ${file} since the run began.` };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message };
    throw error;
  }
}

function digestOf(server: McpServer): string {
  return createHash('sha256').update(JSON.stringify(server)).digest('hex');
}
