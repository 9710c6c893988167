// Reads a .mcp.json.
import type { McpServer } from '../core/journal/agent.ts';
import { sharedServers } from './goal/mcp-servers.ts';
import { readJson } from './parse/json.ts';
import { readTextFile } from './parse/text-file.ts';
import { validateAs } from './parse/validate.ts';

export function readMcpFile(file: string, shownAs: string): Record<string, McpServer> {
  const content = readJson(readTextFile(file, shownAs), shownAs);
  // VS Code's file has `servers`, and a plugin's file has the servers at the top.
  const { mcpServers, servers } = Object(content) as Record<string, unknown>;
  return validateAs(sharedServers, mcpServers ?? servers ?? content, (path) =>
    path.length > 0 ? `${shownAs}: ${path.join('.')}` : shownAs,
  );
}
