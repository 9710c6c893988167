import { isEditingRole } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { CallRequest, Conversation } from '../adapter.ts';
import { promptAsTask } from '../shared/answer.ts';
import { scriptedServers, writeServersFile } from '../shared/mcp-servers.ts';
import { writePrivate } from '../shared/scratch.ts';
import { makeHome } from './home.ts';
import { instructionsFor } from './instructions.ts';
import { makeProgramCache } from './program-cache.ts';

// Naming the tools leaves out those for the web, sub-agents and earlier sessions. Each model gets only some of these.
const READING_TOOLS = ['view', 'grep', 'rg', 'glob'];
const SHELL_TOOLS = ['bash', 'read_bash', 'stop_bash', 'list_bash'];
export const EDITING_TOOLS = ['create', 'edit', 'apply_patch'];

/** Copilot keeps these from its commands and MCP servers. */
const SECRETS = ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY', 'COPILOT_PROVIDER_BEARER_TOKEN'];

const COPILOT_ENV: Env = {
  // Each of these would load the branch's hooks, MCP servers or extensions.
  COPILOT_ALLOW_ALL: undefined,
  GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS: undefined,
  GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: undefined,
  GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP: undefined,
  // A model would judge each tool call, at a price.
  COPILOT_ASSISTED_APPROVAL: undefined,
};

type Launch = Pick<Conversation, 'command' | 'env' | 'inputFile'> & { home: string };

export function copilotCommand(request: CallRequest): Launch {
  const { role, argument, images = [], scratch } = request;
  const servers = scriptedServers(request);
  const mcpConfig = writeServersFile(scratch, servers);
  const changing = isEditingRole(role) ? [...SHELL_TOOLS, ...EDITING_TOOLS] : [];
  const { flags, skillTools, prompt } = instructionsFor(request);
  // A server's name stands for all of its tools.
  const tools = [...READING_TOOLS, ...skillTools, ...changing, ...servers.map(([name]) => name)];
  const command = [
    'copilot',
    '--output-format=json',
    `--available-tools=${tools.join(',')}`,
    '--allow-all-tools',
    // Without these two, a command is refused if it so much as names /usr/bin/env or an address on loopback.
    '--allow-all-paths',
    '--allow-all-urls',
    `--secret-env-vars=${SECRETS.join(',')}`,
    '--disable-builtin-mcps',
    '--no-ask-user',
    '--no-auto-update',
    '--no-remote-export',
    ...flags,
    ...images.map((file) => `--attachment=${file}`),
  ];
  // A denial wins over every permission, also if a server is named like one of these tools.
  if (!isEditingRole(role)) command.push('--deny-tool=shell', '--deny-tool=write');
  if (mcpConfig) command.push(`--additional-mcp-config=@${mcpConfig}`);
  if (argument) command.push(`--model=${argument}`);
  const home = makeHome(request);
  return {
    command,
    env: { ...COPILOT_ENV, COPILOT_HOME: home, COPILOT_PKG_CACHE_HOME: makeProgramCache(request) },
    inputFile: writePrivate(scratch, 'input.txt', promptAsTask({ ...request, prompt })),
    home,
  };
}
