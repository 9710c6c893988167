import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { Adapter, Conversation, Request } from '../adapter.ts';
import { HOW_TO_BLOCK } from '../blocked.ts';
import { loadPrices } from '../prices.ts';
import { homeOf } from '../status.ts';
import { claudeAccount } from './account.ts';
import { claudeCommand } from './command.ts';
import { streamReader } from './stream.ts';

export const claude: Adapter = {
  program: { name: 'claude', install: 'npm install --global @anthropic-ai/claude-code' },
  howToBlock: HOW_TO_BLOCK,
  howToAnswer: 'Give your answer by calling the StructuredOutput tool. An answer in plain text does not count.',

  /** Claude Code expands `@path` and runs `/command` only in a message's last block, so the prompt is not the last. */
  escape(prompt: string): string {
    const content = [prompt, 'Begin.'].map((text) => ({ type: 'text', text }));
    return `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`;
  },

  statePaths(env: Env): string[] {
    if (env.CLAUDE_CONFIG_DIR) return [env.CLAUDE_CONFIG_DIR];
    return ['.claude', '.claude.json'].map((name) => path.join(homeOf(env), name));
  },

  account: claudeAccount,

  async start(request: Request): Promise<Conversation> {
    return { ...claudeCommand(request), read: streamReader(request, await loadPrices()) };
  },
};
