import type { Adapter, Conversation, Request } from '../adapter.ts';
import { HOW_TO_ANSWER } from '../answer.ts';
import { HOW_TO_BLOCK } from '../blocked.ts';
import { loadPrices } from '../prices.ts';
import { opencodeAccount } from './account.ts';
import { opencodeCommand } from './command.ts';
import { streamReader } from './stream.ts';
import { opencodeNeeds } from './user.ts';

export const opencode: Adapter = {
  program: { name: 'opencode', install: 'npm install --global opencode-ai' },
  howToBlock: HOW_TO_BLOCK,
  howToAnswer: HOW_TO_ANSWER,
  needs: opencodeNeeds,
  account: opencodeAccount,

  async start(request: Request): Promise<Conversation> {
    return { ...opencodeCommand(request), ...streamReader(request, await loadPrices()) };
  },
};
