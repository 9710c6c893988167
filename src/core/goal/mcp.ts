// The variables in a goal's MCP servers. pawl fills them in at each call, so that their values are never stored.
import type { McpServer } from '../journal/agent.ts';
import { isMaskable, passwordsIn, tokensIn } from '../security/redact.ts';
import { generatedSecretsIn } from '../security/secret-files.ts';

/** `${NAME}` and `${NAME:-default}`. Cursor and VS Code write `${env:NAME}`. */
const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;

/** The variables that stand for the project's folder. In a run, that is the worktree. */
export const FOLDER_VARIABLES: readonly string[] = ['PWD', 'CLAUDE_PROJECT_DIR', 'workspaceFolder'];

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, name = '']) => name);
}

export function shellServer(line: string): McpServer {
  return { command: '/bin/sh', args: ['-c', line], env: {} };
}

/** The shell expands the variables in such a server's line. If pawl did, their values would be read as code. */
export function shellLineOf(server: McpServer): string | undefined {
  return 'command' in server && server.command === '/bin/sh' && server.args[0] === '-c' ? server.args[1] : undefined;
}

export function fillVariables(server: McpServer, lookUp: (name: string, fallback?: string) => string): McpServer {
  const fill = (text: string): string => text.replace(VARIABLE, (_, name, fallback) => lookUp(name, fallback));
  const fillValues = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, fill(value)]));
  if ('url' in server) return { ...server, url: fill(server.url), headers: fillValues(server.headers) };
  const args = shellLineOf(server) === undefined ? server.args.map(fill) : server.args;
  return { command: fill(server.command), args, env: fillValues(server.env) };
}

/** Whether a token or a generated password is written out in the server, be it as a variable's default. */
export function holdsSecret(server: McpServer): boolean {
  const written = fillVariables(server, (_, fallback = '') => fallback);
  const values = Object.entries('url' in written ? written.headers : written.env);
  const text = [
    ...values.map(([name, value]) => `${name}=${value}`),
    ...('url' in written ? written.url.split(/[?&]/) : [written.args.join(' ').replace(/(--[\w-]+) (?!-)/g, '$1=')]),
  ]
    .join('\n')
    .replace(/\b(Bearer|Basic) /g, '\ntoken=');
  return [...tokensIn(text), ...passwordsIn(text), ...generatedSecretsIn('', text)].some(isMaskable);
}
