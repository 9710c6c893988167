// ACP does not say where an agent keeps its login, and does not make an agent ask before it acts. This file fills those
// gaps for the CLIs that also have an adapter of their own.
import path from 'node:path';
import { simpleCommands } from '../../core/shared/shell.ts';
import { shellQuote } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds, CallRequest } from '../adapter.ts';
import { GEMINI_ENV } from '../gemini/command.ts';
import { makeHome } from '../gemini/home.ts';
import { geminiNeeds, savedVariables } from '../gemini/user.ts';
import { configFor, OPENCODE_ENV, permissionsFor } from '../opencode/command.ts';
import { opencodeNeeds } from '../opencode/user.ts';
import { PROVIDER_KEYS } from '../shared/login-status.ts';

interface KnownCli {
  needs(env: Env): AgentNeeds;
  env?(request: CallRequest): Env;
  /** Added to the command. */
  flags?(request: CallRequest): string[];
  /** Where pawl reads the agent's usage during a turn. ACP reports usage only when the turn ends. */
  usage?: 'gemini-files' | 'opencode-server';
}

const KNOWN: Record<string, KnownCli> = {
  gemini: {
    needs: geminiNeeds,
    env(request: CallRequest): Env {
      const saved = savedVariables(request.env);
      // The MCP servers are passed through ACP, so the settings must not list them too.
      const home = makeHome({ ...request, env: { ...request.env, ...saved }, mcp: {} });
      return { ...saved, ...GEMINI_ENV, GEMINI_CLI_HOME: home };
    },
    // Gemini CLI does not accept additional folders through ACP.
    flags: ({ scratch }: CallRequest): string[] => [`--include-directories=${scratch}`],
    usage: 'gemini-files',
  },
  // opencode asks for permission only if configured to, and then ends its turn at the first refusal. So its permissions
  // are set in advance.
  opencode: {
    needs: opencodeNeeds,
    env: (request: CallRequest): Env => ({
      ...OPENCODE_ENV,
      OPENCODE_PERMISSION: JSON.stringify(permissionsFor(request)),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(request)),
    }),
    usage: 'opencode-server',
  },
};

const UNKNOWN_CLI: KnownCli = {
  needs: (): AgentNeeds => ({ state: [], settings: [], logins: [], variables: PROVIDER_KEYS }),
};

export function commandNeeds(command: string, env: Env): AgentNeeds {
  return recognizeCli(command).needs(env);
}

export function unmeteredWarning(command: string): string | undefined {
  if (recognizeCli(command).usage) return undefined;
  return 'token and cost budgets hold only as far as the agent reports usage, and most do so when a turn ends';
}

export function buildLaunch(request: CallRequest): { command: string; env?: Env; usage: KnownCli['usage'] } {
  const { argument: command = '' } = request;
  const known = recognizeCli(command);
  return {
    command: [command, ...(known.flags?.(request) ?? []).map(shellQuote)].join(' '),
    env: known.env?.(request),
    usage: known.usage,
  };
}

/** Recognizes the CLI by the last program of the command line, because appended flags go to that program. */
function recognizeCli(command: string): KnownCli {
  const name = path.basename(simpleCommands(command).at(-1)?.words[0] ?? '');
  return Object.hasOwn(KNOWN, name) ? (KNOWN[name] as KnownCli) : UNKNOWN_CLI;
}
