import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { type Cloud, withClouds } from '../shared/clouds.ts';
import { parseJsonc, readOrEmpty } from '../shared/jsonc.ts';
import { userHome } from '../shared/login-status.ts';

const SETTINGS = ['settings.json', 'CLAUDE.md', 'hooks', 'skills', 'commands', 'agents', 'rules', 'plugins', 'local'];
const VARIABLES =
  /^(ANTHROPIC(?!_ADMIN)|CLAUDE)_|^(DISABLE_(TELEMETRY|ERROR_REPORTING|PROMPT_CACHING)|API_TIMEOUT_MS|MAX_THINKING_TOKENS)$/;

/** `name` is the `apiProvider` of `claude auth status`. */
export const PROVIDERS: readonly { name: string; chosenBy: string; cloud: Cloud }[] = [
  { name: 'bedrock', chosenBy: 'CLAUDE_CODE_USE_BEDROCK', cloud: 'aws' },
  { name: 'mantle', chosenBy: 'CLAUDE_CODE_USE_MANTLE', cloud: 'aws' },
  { name: 'anthropicAws', chosenBy: 'CLAUDE_CODE_USE_ANTHROPIC_AWS', cloud: 'aws' },
  { name: 'vertex', chosenBy: 'CLAUDE_CODE_USE_VERTEX', cloud: 'google' },
  { name: 'anthropicGoogleCloud', chosenBy: 'CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD', cloud: 'google' },
  { name: 'foundry', chosenBy: 'CLAUDE_CODE_USE_FOUNDRY', cloud: 'azure' },
];

export function claudeNeeds(given: Env): AgentNeeds {
  const state = given.CLAUDE_CONFIG_DIR || path.join(userHome(given), '.claude');
  // Claude Code's sign-in saves the choice of a cloud in the settings, whose variables override the environment's.
  const env = { ...given, ...savedVariables(path.join(state, 'settings.json')) };
  const clouds = PROVIDERS.filter(({ chosenBy }) => /^(1|true|yes|on)$/i.test(env[chosenBy]?.trim() ?? ''));
  const needs = {
    state: [state],
    settings: [
      path.join(given.CLAUDE_CONFIG_DIR || userHome(given), '.claude.json'),
      ...SETTINGS.map((name) => path.join(state, name)),
    ],
    logins: [path.join(userHome(given), 'Library/Keychains')],
    variables: VARIABLES,
  };
  return withClouds(
    needs,
    clouds.map(({ cloud }) => cloud),
    env,
  );
}

function savedVariables(settingsFile: string): Env {
  const { env } = Object(parseJsonc(readOrEmpty(settingsFile)));
  return Object.fromEntries(Object.entries(Object(env)).map(([name, value]) => [name, String(value)]));
}
