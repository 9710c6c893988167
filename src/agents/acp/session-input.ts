// The session and the prompt for an ACP agent, limited to the capabilities that the agent declares.
import fs from 'node:fs';
import type { AgentCapabilities, ContentBlock, McpServer, NewSessionRequest } from '@agentclientprotocol/sdk/unstable';
import { transportOf } from '../shared/mcp-servers.ts';
import type { BridgeJob } from './job.ts';

export interface SessionInput {
  session: NewSessionRequest;
  prompt: ContentBlock[];
  /** One warning for each input that the agent cannot accept. */
  warnings: string[];
}

export function buildSessionInput(
  { cwd, scratch, prompt, mcp = {}, images = [] }: BridgeJob,
  can: AgentCapabilities = {},
): SessionInput {
  const warnings: string[] = [];
  const mcpServers = Object.entries(mcp).flatMap(([name, server]): McpServer[] => {
    if (!('url' in server)) return [{ name, ...server, env: pairs(server.env) }];
    const type = transportOf(server);
    if (can.mcpCapabilities?.[type]) return [{ type, name, url: server.url, headers: pairs(server.headers) }];
    warnings.push(`The ACP agent takes no MCP server over ${type.toUpperCase()}, so it works without "${name}".`);
    return [];
  });
  const shown = can.promptCapabilities?.image ? images : [];
  if (shown.length < images.length) warnings.push('The ACP agent takes no images, so it gets only their paths.');
  return {
    session: {
      cwd,
      mcpServers,
      ...(can.sessionCapabilities?.additionalDirectories && { additionalDirectories: [scratch] }),
    },
    prompt: [
      { type: 'text', text: prompt },
      ...shown.map(
        (file): ContentBlock => ({ type: 'image', mimeType: 'image/png', data: fs.readFileSync(file, 'base64') }),
      ),
    ],
    warnings,
  };
}

function pairs(values: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}
