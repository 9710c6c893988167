// Reads the parts of the user's own pi set-up that affect a call.
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { withClouds } from '../shared/clouds.ts';
import { parseJsonc, readOrEmpty } from '../shared/jsonc.ts';
import { PROVIDER_KEYS, userHome } from '../shared/login-status.ts';
import { CLOUD_PROVIDERS, keyVariables } from './providers.ts';

const SETTINGS = [
  'settings.json',
  'models.json',
  'mcp.json',
  'trust.json',
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'SYSTEM.md',
  'APPEND_SYSTEM.md',
  'bin',
  'extensions',
  'git',
  'npm',
  'prompts',
  'skills',
];

export interface ProviderSetup {
  /** The provider's entry in `auth.json`. */
  login?: Record<string, unknown>;
  /** The provider's entry in `models.json`. */
  custom?: Record<string, unknown>;
}

export function userFolder(env: Env): string {
  return env.PI_CODING_AGENT_DIR?.replace(/^~(?=\/|$)/, userHome(env)) || path.join(userHome(env), '.pi', 'agent');
}

function userFile(env: Env, name: string): Record<string, unknown> {
  return Object(parseJsonc(readOrEmpty(path.join(userFolder(env), name))));
}

/** The user's default model, as PROVIDER/MODEL. */
export function savedModel(env: Env): string | undefined {
  const { defaultProvider, defaultModel } = userFile(env, 'settings.json');
  return defaultProvider && defaultModel ? `${defaultProvider}/${defaultModel}` : undefined;
}

/** The provider of `model`, or else of the user's default model. */
export function findProvider(env: Env, model: string | undefined): string | undefined {
  return (model ?? savedModel(env))?.split('/')[0];
}

export function providerSetup(env: Env, provider: string): ProviderSetup {
  return {
    login: Object(userFile(env, 'auth.json'))[provider],
    custom: Object(userFile(env, 'models.json').providers)[provider],
  };
}

/** `model` is the one that the agent's spec names. */
export function piNeeds(env: Env, model?: string): AgentNeeds {
  const folder = userFolder(env);
  const provider = findProvider(env, model);
  // The file of logins may name commands, so the agent can write it only where pi has a login to renew.
  const renews = Object.entries(userFile(env, 'auth.json')).some(
    ([name, login]) => (provider ?? name) === name && Object(login).type === 'oauth',
  );
  const needs = {
    state: [folder],
    settings: [...SETTINGS, ...(renews ? [] : ['auth.json'])].map((name) => path.join(folder, name)),
    logins: [],
    variables: new RegExp(`^PI_|${provider ? providerVariables(env, provider) : PROVIDER_KEYS.source}`),
  };
  const cloud = CLOUD_PROVIDERS.get(provider ?? '');
  return withClouds(needs, cloud ? [cloud] : [], env);
}

/** A pattern for the provider's usual variables, and for those that its settings name as `$NAME`. */
function providerVariables(env: Env, provider: string): string {
  const named = [...JSON.stringify(providerSetup(env, provider)).matchAll(/\$\{?(\w+)/g)].map(([, name]) => name);
  return `^(${[...keyVariables(provider), ...named].join('|')})$`;
}
