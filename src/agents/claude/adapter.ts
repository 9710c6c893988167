import type { Adapter, CallRequest, Conversation, SpendReader } from '../adapter.ts';
import { loadPrices } from '../shared/prices.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import { claudeAccount } from './account.ts';
import { readsAgentsFile } from './branch-setup.ts';
import { claudeCommand } from './command.ts';
import { writeInput } from './input.ts';
import { claudeNeeds } from './needs.ts';
import { streamReader } from './stream.ts';

export const claude: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: 'Give your answer by calling the StructuredOutput tool. An answer in plain text does not count.',
  readsAgentsFile,
  needs: claudeNeeds,
  account: claudeAccount,

  async start(request: CallRequest): Promise<Conversation> {
    return {
      ...claudeCommand(request),
      inputFile: writeInput(request),
      trail: { words: ['"usage"'] },
      read: streamReader(request, await loadPrices('anthropic')),
    };
  },

  async recount(): Promise<SpendReader> {
    return { read: streamReader({ cwd: '/' }, await loadPrices('anthropic')) };
  },
};
