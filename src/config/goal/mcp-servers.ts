// The validator of a goal's `mcp` key.
import * as z from 'zod/mini';
import type { McpServer } from '../../core/journal/agent.ts';
import { table } from '../parse/table.ts';
import { listOf, refined, tableOr, text, type Validator } from '../parse/values.ts';

// Arguments and addresses are visible in the list of processes. So pawl fills in no variable there, since its value
// may be a secret.
const VARIABLE = /\$\{\w+\}/;
const VARIABLE_IN_URL = '"url" cannot hold a variable. Put it in "headers"';
const VARIABLE_IN_ARGS =
  '"args" cannot hold a variable. Put it in "env", or write the server as one command line for the shell';

const textByName = (): Validator<Record<string, string>> => z.record(z.string(), text('text'));

const serverTable = refined(
  table({
    command: text('a program'),
    args: listOf(text('an argument')),
    env: textByName(),
    url: text('an address'),
    headers: textByName(),
    type: text('text'),
  }),
  ({ command, args = [], env = {}, url = '', headers = {} }, refuse): McpServer => {
    if (Boolean(command) === Boolean(url)) return refuse('an MCP server needs "command" or "url"');
    if (args.some((arg) => VARIABLE.test(arg))) return refuse(VARIABLE_IN_ARGS);
    if (VARIABLE.test(url)) return refuse(VARIABLE_IN_URL);
    return command ? { command, args, env } : { url, headers };
  },
);

const serverLine = refined(text('a command or an address'), (line, refuse): McpServer => {
  if (!/^https?:\/\//.test(line)) return { command: '/bin/sh', args: ['-c', line], env: {} };
  return VARIABLE.test(line) ? refuse(VARIABLE_IN_URL) : { url: line, headers: {} };
});

export function mcpServers(): Validator<Record<string, McpServer>> {
  const byName = z.record(z.string(), tableOr(serverTable, serverLine), {
    error: 'expected a name for each server, as in: docs: npx docs-mcp',
  });
  return refined(byName, (servers, refuse) => {
    const badName = Object.keys(servers).find((name) => !/^[a-z][a-z\d_-]{0,40}$/i.test(name) || name === 'pawl');
    if (badName === undefined) return servers;
    return refuse('a server’s name is letters, digits, dashes and underscores, and not "pawl"', badName);
  });
}
