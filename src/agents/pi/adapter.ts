import fs from 'node:fs';
import path from 'node:path';
import type { Adapter, CallRequest, Conversation, SpendReader } from '../adapter.ts';
import { HOW_TO_ANSWER } from '../shared/answer.ts';
import { foldersFromRoot } from '../shared/branch-files.ts';
import { loadPrices } from '../shared/prices.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import { piAccount } from './account.ts';
import { piCommand } from './command.ts';
import { streamReader } from './stream.ts';
import { piNeeds } from './user.ts';

export const pi: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: HOW_TO_ANSWER,
  readsAgentsFile: (cwd: string): boolean => !fs.existsSync(path.join(foldersFromRoot(cwd)[0], 'AGENTS.override.md')),
  needs: piNeeds,
  account: piAccount,

  async start(request: CallRequest): Promise<Conversation> {
    const trail = { words: ['"message_end"', '"compaction_end"', '"entry_appended"'] };
    return { ...piCommand(request), ...streamReader(request, await loadPrices()), trail };
  },

  async recount(): Promise<SpendReader> {
    return streamReader({ cwd: '/' }, await loadPrices());
  },
};
