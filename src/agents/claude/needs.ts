import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { userHome } from '../shared/login-status.ts';

const SETTINGS = ['settings.json', 'CLAUDE.md', 'hooks', 'skills', 'commands', 'agents', 'rules', 'plugins', 'local'];
const OWN_SETTINGS = '^(DISABLE_(TELEMETRY|ERROR_REPORTING|PROMPT_CACHING)|API_TIMEOUT_MS|MAX_THINKING_TOKENS)$';
const CLOUDS = [
  { chosenBy: 'CLAUDE_CODE_USE_BEDROCK', folder: '.aws', prefix: 'AWS' },
  { chosenBy: 'CLAUDE_CODE_USE_VERTEX', folder: '.config/gcloud', prefix: 'GOOGLE|VERTEX|CLOUD_ML' },
  { chosenBy: 'CLAUDE_CODE_USE_FOUNDRY', folder: '.azure', prefix: 'AZURE' },
];

export function claudeNeeds(env: Env): AgentNeeds {
  const state = env.CLAUDE_CONFIG_DIR || path.join(userHome(env), '.claude');
  const clouds = CLOUDS.filter(({ chosenBy }) => env[chosenBy]);
  const prefixes = ['ANTHROPIC(?!_ADMIN)', 'CLAUDE', ...clouds.map(({ prefix }) => prefix)];
  return {
    state: [state],
    settings: [
      path.join(env.CLAUDE_CONFIG_DIR || userHome(env), '.claude.json'),
      ...SETTINGS.map((name) => path.join(state, name)),
    ],
    logins: ['Library/Keychains', ...clouds.map(({ folder }) => folder)].map((name) => path.join(userHome(env), name)),
    variables: new RegExp(`^(${prefixes.join('|')})_|${OWN_SETTINGS}`),
  };
}
