// Reads the parts of the user's own opencode set-up that affect a call.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { type Cloud, withClouds } from '../shared/clouds.ts';
import { parseJsonc, readOrEmpty } from '../shared/jsonc.ts';
import { PROVIDER_KEYS, userHome } from '../shared/login-status.ts';

const FOLDERS = { CONFIG: '.config', DATA: '.local/share', STATE: '.local/state', CACHE: '.cache' };

const CLOUD_PROVIDERS = new Map<string, Cloud>([
  ['amazon-bedrock', 'aws'],
  ['google-vertex', 'google'],
  ['google-vertex-anthropic', 'google'],
]);

export function userFolder(env: Env, kind: keyof typeof FOLDERS): string {
  return path.join(env[`XDG_${kind}_HOME`] || path.join(userHome(env), FOLDERS[kind]), 'opencode');
}

/** The text of each of the user's configurations. Later entries override earlier ones. */
export function userConfigs(env: Env): string[] {
  const files = ['config.json', 'opencode.json', 'opencode.jsonc'].map((name) =>
    path.join(userFolder(env, 'CONFIG'), name),
  );
  if (env.OPENCODE_CONFIG !== undefined) files.push(env.OPENCODE_CONFIG);
  return [...files.map(readOrEmpty), env.OPENCODE_CONFIG_CONTENT ?? ''];
}

/** `model` is the one that the agent's spec names. */
export function opencodeNeeds(env: Env, model?: string): AgentNeeds {
  const config = userFolder(env, 'CONFIG');
  const cache = userFolder(env, 'CACHE');
  const configs = userConfigs(env).map((text) => Object(parseJsonc(text)));
  // Only variables that a provider's settings name are passed on. opencode does not sign in with an MCP server's token.
  const providers = JSON.stringify(configs.map(({ provider }) => provider));
  const named = [...providers.matchAll(/\{env:(\w+)\}/g)].map(([, name]) => `^${name}$`);
  const needs = {
    // opencode needs all four folders to start, and creates those that are missing.
    state: [config, cache, userFolder(env, 'DATA'), userFolder(env, 'STATE')],
    settings: [...readOnlyPaths(config), ...['bin', 'packages', 'node_modules'].map((name) => path.join(cache, name))],
    logins: [],
    variables: new RegExp(['^OPENCODE_', '^GOOGLE_GENERATIVE_AI_API_KEY$', PROVIDER_KEYS.source, ...named].join('|')),
  };
  const [provider = ''] = String(model ?? configs.findLast((each) => each.model)?.model).split('/');
  const cloud = CLOUD_PROVIDERS.get(provider);
  return withClouds(needs, cloud ? [cloud] : [], env);
}

/**
 * The paths to make read-only. At its first start opencode must write a .gitignore into the folder. After that the
 * whole folder can be read-only.
 */
function readOnlyPaths(config: string): string[] {
  if (fs.existsSync(path.join(config, '.gitignore'))) return [config];
  return fs.existsSync(config) ? fs.readdirSync(config).map((name) => path.join(config, name)) : [];
}
