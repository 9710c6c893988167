import type { Adapter, CallRequest, Conversation, SpendReader, SpendTrail } from '../adapter.ts';
import { HOW_TO_ANSWER } from '../shared/answer.ts';
import { includesAgentsFile } from '../shared/branch-files.ts';
import { loadPrices } from '../shared/prices.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import { geminiAccount } from './account.ts';
import { geminiCommand } from './command.ts';
import { makeHome } from './home.ts';
import { geminiMeter } from './meter.ts';
import { followSessions } from './sessions.ts';
import { streamReader } from './stream.ts';
import { geminiNeeds, savedVariables } from './user.ts';

export const gemini: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: HOW_TO_ANSWER,
  readsAgentsFile: (cwd: string): boolean => includesAgentsFile(cwd, 'GEMINI.md'),
  needs: geminiNeeds,
  account: geminiAccount,

  async start(request: CallRequest): Promise<Conversation> {
    const saved = savedVariables(request.env);
    const home = makeHome({ ...request, env: { ...request.env, ...saved } });
    const { env, ...launch } = geminiCommand(request, home);
    const meter = geminiMeter(followSessions(home), await loadPrices('google'));
    const trail = { words: ['"stats"'], folder: home };
    return { ...launch, env: { ...saved, ...env }, ...streamReader(request, meter), trail };
  },

  async recount({ folder = '' }: SpendTrail): Promise<SpendReader> {
    return streamReader({ cwd: '/' }, geminiMeter(followSessions(folder), await loadPrices('google')));
  },
};
