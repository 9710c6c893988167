import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { Adapter, Conversation, Needs, Recounter, Request } from '../adapter.ts';
import { HOW_TO_BLOCK } from '../shared/blocked.ts';
import { homeOf } from '../shared/login-status.ts';
import { loadPrices } from '../shared/prices.ts';
import { claudeAccount } from './account.ts';
import { readsAgentsFile } from './branch-setup.ts';
import { claudeCommand } from './command.ts';
import { writeInput } from './input.ts';
import { streamReader } from './stream.ts';

const SETTINGS = ['settings.json', 'CLAUDE.md', 'hooks', 'skills', 'commands', 'agents', 'rules', 'plugins', 'local'];
const OWN_SETTINGS = '^(DISABLE_(TELEMETRY|ERROR_REPORTING|PROMPT_CACHING)|API_TIMEOUT_MS|MAX_THINKING_TOKENS)$';
const CLOUDS = [
  { chosenBy: 'CLAUDE_CODE_USE_BEDROCK', folder: '.aws', prefix: 'AWS' },
  { chosenBy: 'CLAUDE_CODE_USE_VERTEX', folder: '.config/gcloud', prefix: 'GOOGLE|VERTEX|CLOUD_ML' },
  { chosenBy: 'CLAUDE_CODE_USE_FOUNDRY', folder: '.azure', prefix: 'AZURE' },
];

export const claude: Adapter = {
  program: { name: 'claude', install: 'npm install --global @anthropic-ai/claude-code' },
  howToBlock: HOW_TO_BLOCK,
  howToAnswer: 'Give your answer by calling the StructuredOutput tool. An answer in plain text does not count.',

  readsAgentsFile,

  needs(env: Env): Needs {
    const state = env.CLAUDE_CONFIG_DIR || path.join(homeOf(env), '.claude');
    const clouds = CLOUDS.filter(({ chosenBy }) => env[chosenBy]);
    return {
      state: [state],
      settings: [
        path.join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'),
        ...SETTINGS.map((name) => path.join(state, name)),
      ],
      logins: ['Library/Keychains', ...clouds.map(({ folder }) => folder)].map((name) => path.join(homeOf(env), name)),
      variables: new RegExp(
        `^(${['ANTHROPIC(?!_ADMIN)', 'CLAUDE', ...clouds.map(({ prefix }) => prefix)].join('|')})_|${OWN_SETTINGS}`,
      ),
    };
  },

  account: claudeAccount,

  async start(request: Request): Promise<Conversation> {
    return {
      ...claudeCommand(request),
      inputFile: writeInput(request),
      trail: { words: ['"usage"'] },
      read: streamReader(request, await loadPrices('anthropic')),
    };
  },

  async recount(): Promise<Recounter> {
    return { read: streamReader({ cwd: '/' }, await loadPrices('anthropic')) };
  },
};
