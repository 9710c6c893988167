// Reads the parts of the user's own Copilot CLI set-up that affect a call.
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { parseJsonc, readOrEmpty } from '../shared/jsonc.ts';
import { userHome } from '../shared/login-status.ts';

const SETTINGS = [
  'config.json',
  'settings.json',
  'providers.json',
  'mcp-config.json',
  'lsp-config.json',
  'permissions-config.json',
  'copilot-instructions.md',
  'agents',
  'extensions',
  'hooks',
  'installed-plugins',
  'instructions',
  'pkg',
  'skills',
];

export function userFolder(env: Env): string {
  return env.COPILOT_HOME || path.join(userHome(env), '.copilot');
}

/** Empty for a file that is missing or broken. */
export function userFile(env: Env, name: 'config.json' | 'settings.json'): Record<string, unknown> {
  return Object(parseJsonc(readOrEmpty(path.join(userFolder(env), name))));
}

/** Where the program unpacks itself at its first start, in a folder PLATFORM/VERSION. */
export function unpackedFolder(env: Env): string {
  const caches =
    process.platform === 'darwin'
      ? path.join(userHome(env), 'Library/Caches')
      : env.XDG_CACHE_HOME || path.join(userHome(env), '.cache');
  return path.join(env.COPILOT_PKG_CACHE_HOME || env.COPILOT_CACHE_HOME || path.join(caches, 'copilot'), 'pkg');
}

export function copilotNeeds(env: Env): AgentNeeds {
  const folder = userFolder(env);
  return {
    state: [folder],
    settings: [...SETTINGS.map((name) => path.join(folder, name)), unpackedFolder(env)],
    logins: [path.join(userHome(env), 'Library/Keychains')],
    // Copilot would also sign in with GH_TOKEN or GITHUB_TOKEN. Those are for the forge, so they stay withheld.
    variables: /^COPILOT_/,
    sandboxed: Object(userFile(env, 'settings.json').sandbox).enabled === true,
  };
}
