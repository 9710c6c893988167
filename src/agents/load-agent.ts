import { closest } from 'fastest-levenshtein';
import { InputError } from '../core/shared/errors.ts';
import { type Env, which } from '../process/which.ts';
import type { Adapter } from './adapter.ts';
import { CLI_NAMES, findManifest } from './manifests.ts';
import { installedVersion, whyNodeTooOld, whyTooOld } from './version.ts';

/** The kinds of agent whose spec continues with a command instead of a model. */
const COMMAND_AGENTS = new Map<string, { example: string; load(): Promise<Adapter> }>([
  ['acp', { example: 'acp:opencode acp', load: async (): Promise<Adapter> => (await import('./acp/adapter.ts')).acp }],
  ['cmd', { example: 'cmd:./my-agent.sh', load: async (): Promise<Adapter> => (await import('./cmd.ts')).cmd }],
]);

export interface LoadedAgent {
  name: string;
  argument?: string;
  adapter: Adapter;
}

/** Loads the agent that a spec such as `claude`, `codex:MODEL` or `cmd:COMMAND` names. */
export async function loadAgent(spec: string): Promise<LoadedAgent> {
  const [, name = '', rest] = /^([^:]*)(?::(.*))?$/s.exec(spec) ?? [];
  const argument = rest?.trim() || undefined;
  const manifest = findManifest(name);
  if (manifest) {
    const program = { name, install: `npm install --global ${manifest.npmPackage}` };
    return { name, argument, adapter: { ...(await manifest.load()), program } };
  }
  const kind = COMMAND_AGENTS.get(name);
  if (!kind) {
    const guess = /[\s/.]/.test(name) ? `cmd:${spec}` : closest(name.toLowerCase(), [...CLI_NAMES]);
    throw new InputError(
      `An agent is one of ${CLI_NAMES.join(', ')}, with an optional :MODEL, or acp:COMMAND or cmd:COMMAND. Found "${spec}". Did you mean "${guess}"?`,
    );
  }
  if (!argument) throw new InputError(`${name}: needs a command after the colon, such as ${kind.example}`);
  return { name, argument, adapter: await kind.load() };
}

/** Loads an agent that is about to be used, and throws if its program is not installed or is too old. */
export async function loadInstalledAgent(spec: string, env: Env): Promise<LoadedAgent> {
  const agent = await loadAgent(spec);
  const manifest = findManifest(agent.name);
  if (!manifest) return agent;
  const program = which(agent.name, env);
  if (!program) {
    throw new InputError(`The agent ${agent.name} is not on PATH. Install it with: ${agent.adapter.program?.install}`);
  }
  const version = await installedVersion(manifest, program, env);
  const tooOld = whyTooOld(manifest, version) ?? (await whyNodeTooOld(manifest, program, env));
  if (tooOld) throw new InputError(tooOld);
  return agent;
}

/** The names of the CLIs that are installed and new enough. */
export async function usableClis(env: Env): Promise<string[]> {
  const results = await Promise.allSettled(CLI_NAMES.map((name) => loadInstalledAgent(name, env)));
  return results.flatMap((result) => (result.status === 'fulfilled' ? result.value.name : []));
}

export function firstAgentOnPath(env: Env): string | undefined {
  return CLI_NAMES.find((name) => which(name, env));
}
