import { isEditingRole } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { CallRequest } from '../adapter.ts';
import { scriptedServers, writeServersFile } from '../shared/mcp-servers.ts';
import { branchSetup } from './branch-setup.ts';

// Naming the tools leaves out those that schedule work, change worktree or talk to other Claude Code processes.
const READ_ONLY_TOOLS = ['Bash', 'Read', 'Glob', 'Grep', 'Skill'];
const BUILDING_TOOLS = [...READ_ONLY_TOOLS, 'Edit', 'Write', 'NotebookEdit', 'Agent'];

/** Claude Code sets these for its commands. Inherited, they tie the agent to the conversation that started pawl. */
const PARENT_VARIABLES = [
  'CLAUDECODE',
  'CLAUDE_CODE_CHILD_NOTES_DIR',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_EXECPATH',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
  'CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS',
  'CLAUDE_EFFORT',
  'CLAUDE_PID',
];

export const CLAUDE_ENV: Env = {
  ...Object.fromEntries(PARENT_VARIABLES.map((name) => [name, undefined])),
  // This variable turns on bare mode, which ignores a plan's login. A Claude Code in bare mode hands it to its commands.
  CLAUDE_CODE_SIMPLE: undefined,
  // A background command keeps the CLI alive after its result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // All worktrees of a repository share one memory folder, so the verifier would read the builder's notes.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  DISABLE_AUTOUPDATER: '1',
};

export function claudeCommand(request: CallRequest): { command: string[]; env: Env } {
  const { role, argument, answerSchema, costLeftUsd, scratch } = request;
  const branch = branchSetup(request);
  const mode = isEditingRole(role) ? 'acceptEdits' : 'dontAsk';
  const tools = isEditingRole(role) ? BUILDING_TOOLS : READ_ONLY_TOOLS;
  const servers = scriptedServers(request);
  const mcpConfig = writeServersFile(scratch, servers);
  // A rule's path is absolute when it starts with two slashes.
  const allow = [`Read(/${scratch}/**)`, ...servers.map(([name]) => `mcp__${name}`)];
  const settings = { disableAllHooks: true, permissions: { allow, deny: branch.denied } };
  const command = [
    'claude',
    '--print',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--verbose',
    '--include-partial-messages',
    '--forward-subagent-text',
    '--no-session-persistence',
    `--permission-mode=${mode}`,
    `--tools=${tools.join(',')}`,
    '--allowedTools=Bash,Skill',
    '--strict-mcp-config',
    `--settings=${JSON.stringify(settings)}`,
    ...branch.flags,
  ];
  if (mcpConfig) command.push(`--mcp-config=${mcpConfig}`);
  if (argument) command.push(`--model=${argument}`);
  if (answerSchema) command.push(`--json-schema=${JSON.stringify(answerSchema)}`);
  if (costLeftUsd !== undefined && costLeftUsd > 0) command.push(`--max-budget-usd=${costLeftUsd}`);
  // Claude Code does not start if it cannot write its temporary folder, and on macOS it ignores TMPDIR.
  const temporary = request.confined ? { CLAUDE_CODE_TMPDIR: request.env.TMPDIR || '/tmp' } : {};
  return { command, env: { ...CLAUDE_ENV, ...temporary, ...branch.env } };
}
