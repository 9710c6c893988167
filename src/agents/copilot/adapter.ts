import type { Adapter, CallRequest, Conversation, SpendReader, SpendTrail } from '../adapter.ts';
import { HOW_TO_ANSWER } from '../shared/answer.ts';
import { loadPrices } from '../shared/prices.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import { copilotAccount } from './account.ts';
import { copilotCommand } from './command.ts';
import { copilotMeter } from './meter.ts';
import { streamReader } from './stream.ts';
import { copilotNeeds } from './user.ts';

export const copilot: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: HOW_TO_ANSWER,
  readsAgentsFile: (): boolean => true,
  needs: copilotNeeds,
  account: copilotAccount,

  async start(request: CallRequest): Promise<Conversation> {
    const { home, ...launch } = copilotCommand(request);
    const poll = copilotMeter(home, await loadPrices());
    const trail = { words: ['"session.usage_record"'], folder: home };
    return { ...launch, ...streamReader(request), poll, trail };
  },

  async recount({ folder = '' }: SpendTrail): Promise<SpendReader> {
    return { read: (): undefined => undefined, poll: copilotMeter(folder, await loadPrices()) };
  },
};
