// The protocol says nothing of where an agent keeps its login, nor makes it ask before it acts. For the CLIs that pawl
// also drives directly, it knows.
import path from 'node:path';
import { simpleCommands } from '../../core/command-line.ts';
import { shellQuote } from '../../core/text.ts';
import type { Env } from '../../process/which.ts';
import type { Needs, Request } from '../adapter.ts';
import { geminiNeeds } from '../gemini/user.ts';
import { OPENCODE_ENV, permissionsFor } from '../opencode/command.ts';
import { opencodeNeeds } from '../opencode/user.ts';
import { PROVIDER_KEYS } from '../status.ts';

interface Known {
  needs(env: Env): Needs;
  env?(request: Request): Env;
  /** Added to the command. */
  flags?(request: Request): string[];
}

const KNOWN: Record<string, Known> = {
  // It takes no further folder through the protocol.
  gemini: { needs: geminiNeeds, flags: ({ scratch }: Request): string[] => [`--include-directories=${scratch}`] },
  // It asks for nothing unless it is told to, and then ends its turn at the first refusal.
  opencode: {
    needs: opencodeNeeds,
    env: (request: Request): Env => ({ ...OPENCODE_ENV, OPENCODE_PERMISSION: JSON.stringify(permissionsFor(request)) }),
  },
};

const STRANGER: Known = { needs: (): Needs => ({ state: [], settings: [], logins: [], variables: PROVIDER_KEYS }) };

export function needsOf(command: string, env: Env): Needs {
  return knownBy(command).needs(env);
}

export function launchOf(request: Request): { command: string; env?: Env } {
  const { argument: command = '' } = request;
  const known = knownBy(command);
  return { command: [command, ...(known.flags?.(request) ?? []).map(shellQuote)].join(' '), env: known.env?.(request) };
}

/** By the last program of the command line, which is the one that flags reach. */
function knownBy(command: string): Known {
  const name = path.basename(simpleCommands(command).at(-1)?.words[0] ?? '');
  return Object.hasOwn(KNOWN, name) ? (KNOWN[name] as Known) : STRANGER;
}
