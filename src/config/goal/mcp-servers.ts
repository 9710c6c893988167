// The validator of a goal's `mcp` key, and of the servers in a .mcp.json.
import * as z from 'zod/mini';
import { shellLineOf, shellServer, variablesIn } from '../../core/goal/mcp.ts';
import type { McpServer } from '../../core/journal/agent.ts';
import { isSecretName } from '../../core/security/redact.ts';
import { oneLine } from '../../core/shared/text.ts';
import { table } from '../parse/table.ts';
import { describeFound, either, isTable, listOf, refined, tableOr, text, type Validator } from '../parse/values.ts';

const SECRET_IN_URL = '"url" cannot hold a variable that is named like a secret. Put it in "headers"';
const SECRET_IN_ARGS =
  '"args" cannot hold a variable that is named like a secret. Put it in "env", or write the server as one command line for the shell';

/** The name of pawl's own server. */
const OWN_NAME = 'pawl';
const STDIO_TYPE = /^(stdio|local)$/i;
const HTTP_TYPE = /^(http|sse|remote|streamable[-_]?http)$/i;

/** Unlike `text`, this keeps spaces, and may be empty. */
function exactText(): Validator<string> {
  const error = ({ input }: { input: unknown }): string => `expected text, found ${describeFound(input)}`;
  return refined(z.union([z.string(), z.number(), z.boolean()], { error }), String);
}

const SERVER_KEYS = {
  command: text('a program'),
  args: listOf(exactText()),
  env: z.record(z.string(), exactText()),
  url: text('an address'),
  headers: z.record(z.string(), exactText()),
  type: text('stdio, http or sse'),
};

const serverTable = refined(table(SERVER_KEYS), (keys, refuse): McpServer => {
  const { command, args = [], env = {}, url = '', headers = {}, type = command ? 'stdio' : 'http' } = keys;
  if (!STDIO_TYPE.test(type) && !HTTP_TYPE.test(type))
    return refuse(`expected stdio, http or sse, found "${oneLine(type, 40)}"`, 'type');
  if (Boolean(command) === Boolean(url)) return refuse('an MCP server needs "command" or "url"');
  if (command) return { command, args, env };
  return { url, headers, ...(type.toLowerCase() === 'sse' && { sse: true }) };
});

const serverLine = refined(
  text('a command or an address'),
  (line): McpServer => (/^https?:\/\//.test(line) ? { url: line, headers: {} } : shellServer(line)),
);

/** Arguments and addresses are visible in the list of processes. */
const ownServer = refined(tableOr(serverTable, serverLine), (server, refuse) => {
  const namesSecret = (value: string): boolean => variablesIn(value).some(isSecretName);
  if ('url' in server) return namesSecret(server.url) ? refuse(SECRET_IN_URL) : server;
  return shellLineOf(server) === undefined && server.args.some(namesSecret) ? refuse(SECRET_IN_ARGS) : server;
});

const ownServers = refined(
  z.record(z.string(), ownServer, { error: 'expected a name for each server, as in: docs: npx docs-mcp' }),
  (servers, refuse) => {
    const badName = Object.keys(servers).find((name) => !/^[a-z][a-z\d_-]{0,40}$/i.test(name) || name === OWN_NAME);
    if (badName === undefined) return servers;
    return refuse('a server’s name is letters, digits, dashes and underscores, and not "pawl"', badName);
  },
);

/** Each client has keys of its own for a server, such as `timeout` or `autoApprove`. pawl passes over them. */
const sharedServer = z.pipe(
  z.transform((input: unknown) =>
    isTable(input) ? Object.fromEntries(Object.entries(input).filter(([key]) => key in SERVER_KEYS)) : input,
  ),
  serverTable,
);

function isWanted([name, server]: [string, unknown]): boolean {
  return name !== OWN_NAME && name !== '$schema' && String(Object(server).disabled) !== 'true';
}

/** The servers of a .mcp.json. Their names become part of tools' names and of file names, so other signs are replaced. */
export const sharedServers: Validator<Record<string, McpServer>> = refined(
  z.pipe(
    z.transform((input: unknown) =>
      isTable(input) ? Object.fromEntries(Object.entries(input).filter(isWanted)) : input,
    ),
    z.record(z.string(), sharedServer, { error: 'expected a name for each server' }),
  ),
  (servers, refuse) => {
    const renamed = new Map<string, McpServer>();
    for (const [name, server] of Object.entries(servers)) {
      const safe = name.replace(/[^\w-]/g, '_');
      if (renamed.has(safe)) return refuse(`two servers would both be called "${safe}". Rename one`, name);
      renamed.set(safe, server);
    }
    return Object.fromEntries(renamed);
  },
);

const pastedFile = refined(table({ mcpServers: sharedServers }), ({ mcpServers = {} }) => mcpServers);

export function mcpServers(): Validator<Record<string, McpServer> | string> {
  const written = either([pastedFile, ownServers], (input) => ('mcpServers' in Object(input) ? 0 : 1));
  return tableOr<Record<string, McpServer> | string>(written, text('the path of a .mcp.json, or servers by name'));
}
