import { closest } from 'fastest-levenshtein';
import { InputError } from '../core/shared/errors.ts';
import { type Env, which } from '../process/which.ts';
import type { Adapter } from './adapter.ts';

/** In the order in which they are looked for on PATH. */
const ADAPTERS: Record<string, () => Promise<Adapter>> = {
  claude: async () => (await import('./claude/adapter.ts')).claude,
  codex: async () => (await import('./codex/adapter.ts')).codex,
  gemini: async () => (await import('./gemini/adapter.ts')).gemini,
  opencode: async () => (await import('./opencode/adapter.ts')).opencode,
  acp: async () => (await import('./acp/adapter.ts')).acp,
  cmd: async () => (await import('./cmd.ts')).cmd,
};

/** The kinds whose argument is a command, each with an example. */
const COMMANDS: Record<string, string> = { acp: 'acp:opencode acp', cmd: 'cmd:./my-agent.sh' };

export const CLI_NAMES: readonly string[] = Object.keys(ADAPTERS).filter((name) => !(name in COMMANDS));

export interface Agent {
  name: string;
  argument?: string;
  adapter: Adapter;
}

/** From a spec such as `claude`, `codex:MODEL` or `cmd:COMMAND`. */
export async function agentOf(spec: string): Promise<Agent> {
  const [, name = '', argument] = /^([^:]*)(?::(.*))?$/s.exec(spec) ?? [];
  const load = Object.hasOwn(ADAPTERS, name) ? ADAPTERS[name] : undefined;
  if (!load) {
    const guess = /[\s/.]/.test(name) ? `cmd:${spec}` : closest(name.toLowerCase(), [...CLI_NAMES]);
    throw new InputError(
      `An agent is one of ${CLI_NAMES.join(', ')}, with an optional :MODEL, or acp:COMMAND or cmd:COMMAND. Found "${spec}". Did you mean "${guess}"?`,
    );
  }
  if (name in COMMANDS && !argument?.trim())
    throw new InputError(`${name}: needs a command after the colon, such as ${COMMANDS[name]}`);
  return { name, argument: argument?.trim() || undefined, adapter: await load() };
}

/** Like `agentOf`, for an agent that is about to be used. */
export async function installedAgent(spec: string, env: Env): Promise<Agent> {
  const agent = await agentOf(spec);
  const { program } = agent.adapter;
  if (program && !which(program.name, env)) {
    throw new InputError(`The agent ${program.name} is not on PATH. Install it with: ${program.install}`);
  }
  return agent;
}

export function firstAgentOnPath(env: Env): string | undefined {
  return CLI_NAMES.find((name) => which(name, env));
}
