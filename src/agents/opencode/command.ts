import { isEditingRole } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { CallRequest, Conversation } from '../adapter.ts';
import { promptWithSchema } from '../shared/answer.ts';
import { parseJsonc } from '../shared/jsonc.ts';
import { mapValues, scriptedServers } from '../shared/mcp-servers.ts';
import { writePrivate } from '../shared/scratch.ts';

/**
 * pawl defines its own opencode agent. An agent's permissions override all others, and the user may have set some for
 * the default agent, `build`.
 */
const AGENT = 'pawl';

export const OPENCODE_ENV: Env = {
  // A branch's configuration could start MCP servers and set permissions. This variable also skips AGENTS.md, so pawl
  // puts that file in the prompt.
  OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  OPENCODE_PURE: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_AUTO_SHARE: undefined,
};

export function opencodeCommand(request: CallRequest): Pick<Conversation, 'command' | 'env' | 'inputFile'> {
  const { argument, images = [], scratch } = request;
  const command = [
    // Without --title, opencode pays a model to write one. Without --auto, a tool that needs permission ends the call
    // as a success.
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

export function configFor(request: CallRequest, servers: object = {}): object {
  const given = Object(parseJsonc(request.env.OPENCODE_CONFIG_CONTENT ?? ''));
  return {
    ...given,
    // Language servers and formatters would run the branch's own programs. Snapshots are not needed: pawl has
    // checkpoints.
    share: 'disabled',
    snapshot: false,
    lsp: false,
    formatter: false,
    default_agent: AGENT,
    // opencode never reports what it spends on a session's title.
    agent: {
      ...given.agent,
      title: { disable: true },
      [AGENT]: { mode: 'primary', permission: permissionsFor(request) },
    },
    mcp: { ...given.mcp, ...servers },
  };
}

/** The last rule that matches wins. Tools that no rule names keep the user's own setting. */
export function permissionsFor({ role, scratch, mcp = {} }: CallRequest): object {
  // `*_*` matches every MCP tool, and also `external_directory`. An edit's path is relative to the worktree.
  const own = isEditingRole(role) ? { edit: { '../*': 'deny' } } : { edit: 'deny', bash: 'deny', '*_*': 'deny' };
  return {
    // opencode never reports what a sub-agent spends.
    task: 'deny',
    webfetch: 'deny',
    websearch: 'deny',
    ...own,
    ...Object.fromEntries(Object.keys(mcp).map((name) => [`${name}_*`, 'allow'])),
    external_directory: { [`${scratch}/*`]: 'allow' },
  };
}

/** The agent's commands can read the configuration, so each header's value is stored in a separate file. */
function serversFor(request: CallRequest): object {
  const servers = scriptedServers(request).map(([name, server]) => {
    if (!('url' in server)) return [name, { type: 'local', command: [server.command, ...server.args], enabled: true }];
    const saved = (value: string, at: number): string =>
      `{file:${writePrivate(request.scratch, `mcp/${name}.${at}`, value)}}`;
    return [name, { type: 'remote', url: server.url, headers: mapValues(server.headers, saved), enabled: true }];
  });
  return Object.fromEntries(servers);
}
