// Reads the parts of the user's own Gemini CLI set-up that affect a call.
import path from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod/mini';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { cloudLoginPaths } from '../shared/clouds.ts';
import { parseJsonc, readOrEmpty } from '../shared/jsonc.ts';
import { userHome } from '../shared/login-status.ts';

const VARIABLES = /^GEMINI_|^GOOGLE_(CLOUD_|GENAI_|GEMINI_|VERTEX_|API_KEY$|APPLICATION_CREDENTIALS$)/;
const SETTINGS = [
  'settings.json',
  'trustedFolders.json',
  '.env',
  'GEMINI.md',
  'agents',
  'commands',
  'extensions',
  'hooks',
  'policies',
  'skills',
];

const kept = z.optional(z.unknown());
/**
 * The settings that a call keeps: the login, the model, and restrictions. Hooks, MCP servers and extensions are
 * dropped.
 */
const settings = z.object({
  security: z.optional(
    z.object({
      auth: z.optional(z.looseObject({ selectedType: z.optional(z.string()) })),
      environmentVariableRedaction: kept,
      disableYoloMode: kept,
    }),
  ),
  model: z.optional(z.looseObject({ name: z.optional(z.string()) })),
  tools: z.optional(z.object({ exclude: kept })),
  modelConfigs: kept,
  billing: kept,
  privacy: kept,
  skills: kept,
});

export type UserSettings = z.infer<typeof settings>;

export function userFolder(env: Env): string {
  return path.join(env.GEMINI_CLI_HOME || userHome(env), '.gemini');
}

/** Empty for a file that is missing or broken. */
export function userSettings(env: Env): UserSettings {
  return settings.safeParse(parseJsonc(readOrEmpty(path.join(userFolder(env), 'settings.json')))).data ?? {};
}

/**
 * Gemini's variables from the `.env` file in which its documentation tells users to keep their key. Variables that are
 * set in `env` are left out.
 */
export function savedVariables(env: Env): Env {
  const folder = userFolder(env);
  const saved = parseEnv(readOrEmpty(path.join(folder, '.env')) || readOrEmpty(path.join(folder, '..', '.env')));
  return Object.fromEntries(Object.entries(saved).filter(([name]) => VARIABLES.test(name) && !env[name]));
}

export function findAuthType(env: Env): string | undefined {
  const chosen = userSettings(env).security?.auth?.selectedType;
  if (chosen) return chosen;
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  return env.GEMINI_API_KEY ? 'gemini-api-key' : undefined;
}

function wantsSandbox(env: Env): boolean {
  const { tools } = Object(parseJsonc(readOrEmpty(path.join(userFolder(env), 'settings.json'))));
  const chosen = env.GEMINI_SANDBOX ?? savedVariables(env).GEMINI_SANDBOX ?? tools?.sandbox?.enabled ?? tools?.sandbox;
  return !['undefined', 'false', '0', ''].includes(String(chosen));
}

export function geminiNeeds(env: Env): AgentNeeds {
  const folder = userFolder(env);
  const all = { ...env, ...savedVariables(env) };
  return {
    state: [folder],
    settings: SETTINGS.map((name) => path.join(folder, name)),
    logins: findAuthType(all) === 'vertex-ai' ? cloudLoginPaths('google', all) : [],
    variables: VARIABLES,
    sandboxed: wantsSandbox(env),
  };
}
