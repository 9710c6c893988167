import fs from 'node:fs';
import path from 'node:path';
import { clip, shellQuote } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import type { CallRequest, Conversation } from '../adapter.ts';
import { foldersFromRoot, joinInstructions } from '../shared/branch-files.ts';
import { allowsNetwork, type CodexConfig, tomlString } from './config.ts';
import { serverSettings } from './servers.ts';

/** The type of the line that the command prints when Codex's sandbox cannot start inside pawl's. */
export const NOT_NESTED = 'pawl.not-nested';
/** About as much as Codex itself reads of AGENTS.md, and small enough for one command-line argument. */
const MOST_INSTRUCTION_CHARS = 32_000;

const ALWAYS = [
  'approval_policy="never"',
  // A login shell resets PATH, and the agent would test with other tools than the checks do.
  'allow_login_shell=false',
  'features.hooks=false',
  'features.memories=false',
  // Otherwise a refused connection is tried again for ever.
  'features.unbounded_connection_retries=false',
];

// With the network fully off, a test cannot open a port and Node cannot start a child process. Both work behind Codex's
// proxy, which allows no host unless the user lists it.
const LOOPBACK_ONLY = [
  'sandbox_workspace_write.network_access=true',
  'features.network_proxy={enabled=true,allow_local_binding=true}',
];

/** When its proxy blocks one request, Codex fails the whole command. These turn off the requests that tools make unasked. */
const NO_UNASKED_REQUESTS: Env = {
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  pnpm_config_update_notifier: 'false',
  NO_UPDATE_NOTIFIER: '1',
  COREPACK_DEFAULT_TO_LATEST: '0',
  YARN_ENABLE_TELEMETRY: '0',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  TURBO_TELEMETRY_DISABLED: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  // Prisma and HashiCorp's tools.
  CHECKPOINT_DISABLE: '1',
};

/** Codex sets these for its commands, so pawl has them when Codex started it. */
const PARENT_VARIABLES = ['CODEX_SESSION_ID', 'CODEX_THREAD_ID', 'CODEX_TOOL_CALL_ID'];

export function codexCommand(
  request: CallRequest,
  config: CodexConfig,
): Pick<Conversation, 'command' | 'env' | 'warning'> {
  const servers = serverSettings(request);
  const { settings: network, warning } = networkSettings(request, config);
  const settings = [...ALWAYS, ...network, ...untrustedSettings(request.cwd, config), ...servers.settings];
  const command = ['codex', 'exec', '--json', '--color=never', ...settings.map((setting) => `--config=${setting}`)];
  command.push(...(request.images ?? []).map((file) => `--image=${file}`));
  // The run names the caches there (runs/exec/confinement/agent.ts).
  const writable: string[] = JSON.parse(request.env.PAWL_WRITABLE ?? '[]');
  command.push(...writable.map((folder) => `--add-dir=${folder}`));
  if (request.argument) command.push(`--model=${request.argument}`);
  if (request.answerSchema) {
    const file = path.join(request.scratch, 'answer.schema.json');
    fs.writeFileSync(file, JSON.stringify(request.answerSchema));
    command.push(`--output-schema=${file}`);
  }
  return {
    command: request.confined ? nestedWherePossible(command) : [...command, '--sandbox=workspace-write', '-'],
    env: {
      ...Object.fromEntries(PARENT_VARIABLES.map((name) => [name, undefined])),
      ...(network === LOOPBACK_ONLY ? NO_UNASKED_REQUESTS : {}),
      ...servers.env,
    },
    warning,
  };
}

/** On Linux, commands behind Codex's proxy have a loopback of their own, from which no service can be reached. */
function networkSettings(request: CallRequest, config: CodexConfig): { settings: string[]; warning?: string } {
  if (allowsNetwork(config)) return { settings: [] };
  if (!request.usesServices || process.platform !== 'linux') return { settings: LOOPBACK_ONLY };
  if (config.sandbox_workspace_write?.network_access === false) {
    const warning = 'Codex’s settings turn its network off, so its commands cannot reach the services. The checks can.';
    return { settings: LOOPBACK_ONLY, warning };
  }
  return {
    settings: ['sandbox_workspace_write.network_access=true'],
    warning:
      'Codex’s commands may use the network in this run, because its sandbox cannot reach the services otherwise.',
  };
}

/**
 * Marks the worktree as untrusted. Otherwise it inherits the trust that the user gave the repository, and a trusted
 * `.codex` folder starts MCP servers and sets rules outside the sandbox. Codex skips AGENTS.md in an untrusted folder,
 * so the file is passed as instructions.
 */
function untrustedSettings(cwd: string, config: CodexConfig): string[] {
  const folders = foldersFromRoot(cwd);
  if (!folders.some((folder) => fs.existsSync(path.join(folder, '.codex')))) return [];
  const entries = [...new Set([...folders, cwd])].map((folder) => `${tomlString(folder)}={trust_level="untrusted"}`);
  const project = joinInstructions(folders[0], folders, ['AGENTS.override.md', 'AGENTS.md']);
  const instructions = clip(
    [config.developer_instructions, project].filter(Boolean).join('\n\n'),
    MOST_INSTRUCTION_CHARS,
  );
  return [
    `projects={${entries.join(',')}}`,
    ...(project ? [`developer_instructions=${tomlString(instructions)}`] : []),
  ];
}

/**
 * On some systems one sandbox cannot start inside another, and Codex would then fail every command silently. This can
 * only be tested from inside pawl's sandbox, so a shell script chooses the mode. pawl's sandbox applies in both cases.
 */
function nestedWherePossible(command: string[]): string {
  return [
    'mode=workspace-write',
    'if ! codex sandbox --config=sandbox_mode=$mode -- true </dev/null >&2',
    `then mode=danger-full-access; echo '{"type":"${NOT_NESTED}"}'`,
    'fi',
    `exec ${command.map(shellQuote).join(' ')} --sandbox=$mode -`,
  ].join('; ');
}
