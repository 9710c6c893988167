// The user's own opencode set-up, as far as it bears on a call.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { Needs } from '../adapter.ts';
import { parseJsonc, textOf } from '../shared/jsonc.ts';
import { homeOf, PROVIDER_KEYS } from '../shared/login-status.ts';

const FOLDERS = { CONFIG: '.config', DATA: '.local/share', STATE: '.local/state', CACHE: '.cache' };

export function userFolder(env: Env, kind: keyof typeof FOLDERS): string {
  return path.join(env[`XDG_${kind}_HOME`] || path.join(homeOf(env), FOLDERS[kind]), 'opencode');
}

/** The text of each of the user's configurations. A later one beats an earlier one. */
export function userConfigs(env: Env): string[] {
  const files = ['config.json', 'opencode.json', 'opencode.jsonc'].map((name) =>
    path.join(userFolder(env, 'CONFIG'), name),
  );
  return [...[...files, env.OPENCODE_CONFIG ?? []].flat().map(textOf), env.OPENCODE_CONFIG_CONTENT ?? ''];
}

export function opencodeNeeds(env: Env): Needs {
  const config = userFolder(env, 'CONFIG');
  const cache = userFolder(env, 'CACHE');
  // Only a provider's: the token of some MCP server is not what it signs in with.
  const providers = JSON.stringify(userConfigs(env).map((text) => Object(parseJsonc(text)).provider));
  const named = [...providers.matchAll(/\{env:(\w+)\}/g)].map(([, name]) => `^${name}$`);
  return {
    // It does not start unless all four are there, and makes those that are not.
    state: [config, cache, userFolder(env, 'DATA'), userFolder(env, 'STATE')],
    settings: [...guardedIn(config), ...['bin', 'packages', 'node_modules'].map((name) => path.join(cache, name))],
    logins: [],
    variables: new RegExp(['^OPENCODE_', '^GOOGLE_GENERATIVE_AI_API_KEY$', PROVIDER_KEYS.source, ...named].join('|')),
  };
}

/** At its first start opencode must write a .gitignore there. From then on the whole folder can be closed. */
function guardedIn(config: string): string[] {
  if (fs.existsSync(path.join(config, '.gitignore'))) return [config];
  return fs.existsSync(config) ? fs.readdirSync(config).map((name) => path.join(config, name)) : [];
}
