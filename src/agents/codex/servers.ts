import type { Env } from '../../process/which.ts';
import type { CallRequest } from '../adapter.ts';
import { scriptedServers } from '../shared/mcp-servers.ts';
import { tomlString } from './config.ts';

/** Codex waits 10 seconds, which is too short for a server that `npx` must fetch first. */
const ALWAYS = 'default_tools_approval_mode="approve",startup_timeout_sec=60';

/** Codex takes settings as arguments, which any process can see. So each header's value is passed in a variable. */
export function serverSettings(request: CallRequest): { settings: string[]; env: Env } {
  const env: Env = {};
  const settings = scriptedServers(request).map(([name, server]) => {
    if (!('url' in server)) {
      const args = server.args.map(tomlString).join(',');
      return `mcp_servers.${name}={command=${tomlString(server.command)},args=[${args}],${ALWAYS}}`;
    }
    const headers = Object.entries(server.headers).map(([header, value]) => {
      const variable = `PAWL_MCP_SECRET_${Object.keys(env).length + 1}`;
      env[variable] = value;
      return `${tomlString(header)}="${variable}"`;
    });
    return `mcp_servers.${name}={url=${tomlString(server.url)},env_http_headers={${headers.join(',')}},${ALWAYS}}`;
  });
  return { settings, env };
}
