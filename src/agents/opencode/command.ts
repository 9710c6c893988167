import { isEditingRole } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { Conversation, Request } from '../adapter.ts';
import { promptWithSchema } from '../shared/answer.ts';
import { parseJsonc } from '../shared/jsonc.ts';
import { mapValues, scriptedServers } from '../shared/mcp-servers.ts';
import { writePrivate } from '../shared/scratch.ts';

/** An agent's own permissions beat all others, and the user's `build` may have some. */
const AGENT = 'pawl';

export const OPENCODE_ENV: Env = {
  // A branch's configuration starts MCP servers and sets permissions. This also drops AGENTS.md, so the prompt has it.
  OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  OPENCODE_PURE: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_AUTO_SHARE: undefined,
};

export function opencodeCommand(request: Request): Pick<Conversation, 'command' | 'env' | 'inputFile'> {
  const { argument, images = [], scratch } = request;
  const command = [
    // Without a title it pays a model for one. Without --auto, a tool that would ask ends the call as a success.
    'opencode',
    'run',
    '--format=json',
    '--pure',
    '--auto',
    `--agent=${AGENT}`,
    '--title=pawl',
    '--print-logs',
    '--log-level=INFO',
    ...(argument ? [`--model=${argument}`] : []),
    ...images.map((file) => `--file=${file}`),
  ];
  return {
    command,
    env: { ...OPENCODE_ENV, OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(request, serversFor(request))) },
    inputFile: writePrivate(scratch, 'input.txt', promptWithSchema(request)),
  };
}

export function configFor(request: Request, servers: object = {}): object {
  const given = Object(parseJsonc(request.env.OPENCODE_CONFIG_CONTENT ?? ''));
  return {
    ...given,
    // Language servers and formatters are the branch's own programs, and pawl keeps the checkpoints.
    share: 'disabled',
    snapshot: false,
    lsp: false,
    formatter: false,
    default_agent: AGENT,
    // What it spends on a session's title is never reported.
    agent: {
      ...given.agent,
      title: { disable: true },
      [AGENT]: { mode: 'primary', permission: permissionsFor(request) },
    },
    mcp: { ...given.mcp, ...servers },
  };
}

/** The last rule that matches wins. What none names stays as the user has it. */
export function permissionsFor({ role, scratch, mcp = {} }: Request): object {
  // `*_*` is every MCP tool, and leaving the worktree. An edit's path is relative to the worktree.
  const own = isEditingRole(role) ? { edit: { '../*': 'deny' } } : { edit: 'deny', bash: 'deny', '*_*': 'deny' };
  return {
    // What a sub-agent spends is never reported.
    task: 'deny',
    webfetch: 'deny',
    websearch: 'deny',
    ...own,
    ...Object.fromEntries(Object.keys(mcp).map((name) => [`${name}_*`, 'allow'])),
    external_directory: { [`${scratch}/*`]: 'allow' },
  };
}

/** The agent's commands can see the configuration, so a header's value is in a file that it names. */
function serversFor(request: Request): object {
  const servers = scriptedServers(request).map(([name, server]) => {
    if (!('url' in server)) return [name, { type: 'local', command: [server.command, ...server.args], enabled: true }];
    const saved = (value: string, at: number): string =>
      `{file:${writePrivate(request.scratch, `mcp/${name}.${at}`, value)}}`;
    return [name, { type: 'remote', url: server.url, headers: mapValues(server.headers, saved), enabled: true }];
  });
  return Object.fromEntries(servers);
}
