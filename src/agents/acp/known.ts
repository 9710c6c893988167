// The protocol says nothing of where an agent keeps its login, nor makes it ask before it acts. For the CLIs that pawl
// also drives directly, it knows.
import path from 'node:path';
import { simpleCommands } from '../../core/shared/shell.ts';
import { shellQuote } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import type { Needs, Request } from '../adapter.ts';
import { GEMINI_ENV } from '../gemini/command.ts';
import { makeHome } from '../gemini/home.ts';
import { geminiNeeds, savedVariables } from '../gemini/user.ts';
import { configFor, OPENCODE_ENV, permissionsFor } from '../opencode/command.ts';
import { opencodeNeeds } from '../opencode/user.ts';
import { PROVIDER_KEYS } from '../shared/login-status.ts';

interface Known {
  needs(env: Env): Needs;
  env?(request: Request): Env;
  /** Added to the command. */
  flags?(request: Request): string[];
  /** Where pawl reads its usage while it works, since the protocol tells it only when a turn ends. */
  usage?: 'gemini-files' | 'opencode-server';
}

const KNOWN: Record<string, Known> = {
  gemini: {
    needs: geminiNeeds,
    env(request: Request): Env {
      const saved = savedVariables(request.env);
      // The servers go through the protocol.
      const home = makeHome({ ...request, env: { ...request.env, ...saved }, mcp: {} });
      return { ...saved, ...GEMINI_ENV, GEMINI_CLI_HOME: home };
    },
    // It takes no further folder through the protocol.
    flags: ({ scratch }: Request): string[] => [`--include-directories=${scratch}`],
    usage: 'gemini-files',
  },
  // It asks for nothing unless it is told to, and then ends its turn at the first refusal.
  opencode: {
    needs: opencodeNeeds,
    env: (request: Request): Env => ({
      ...OPENCODE_ENV,
      OPENCODE_PERMISSION: JSON.stringify(permissionsFor(request)),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(request)),
    }),
    usage: 'opencode-server',
  },
};

const STRANGER: Known = { needs: (): Needs => ({ state: [], settings: [], logins: [], variables: PROVIDER_KEYS }) };

export function needsOf(command: string, env: Env): Needs {
  return knownBy(command).needs(env);
}

export function unmeteredOf(command: string): string | undefined {
  if (knownBy(command).usage) return undefined;
  return 'token and cost budgets hold only as far as the agent reports usage, and most do so when a turn ends';
}

export function launchOf(request: Request): { command: string; env?: Env; usage: Known['usage'] } {
  const { argument: command = '' } = request;
  const known = knownBy(command);
  return {
    command: [command, ...(known.flags?.(request) ?? []).map(shellQuote)].join(' '),
    env: known.env?.(request),
    usage: known.usage,
  };
}

/** By the last program of the command line, which is the one that flags reach. */
function knownBy(command: string): Known {
  const name = path.basename(simpleCommands(command).at(-1)?.words[0] ?? '');
  return Object.hasOwn(KNOWN, name) ? (KNOWN[name] as Known) : STRANGER;
}
