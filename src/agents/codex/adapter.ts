import fs from 'node:fs';
import path from 'node:path';
import type { Adapter, CallRequest, Conversation, SpendReader, SpendTrail } from '../adapter.ts';
import { HOW_TO_ANSWER } from '../shared/answer.ts';
import { foldersFromRoot } from '../shared/branch-files.ts';
import { loadPrices } from '../shared/prices.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import { codexAccount } from './account.ts';
import { codexCommand } from './command.ts';
import { codexHome, readConfig } from './config.ts';
import { type CodexMeter, codexMeter } from './meter.ts';
import { codexNeeds } from './needs.ts';
import { followRollouts } from './rollouts.ts';
import { streamReader } from './stream.ts';

export const codex: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: HOW_TO_ANSWER,
  readsAgentsFile: (cwd: string): boolean => !fs.existsSync(path.join(foldersFromRoot(cwd)[0], 'AGENTS.override.md')),
  ownSandboxProbe: ['codex', 'sandbox', '--config=sandbox_mode=workspace-write', '--', 'true'],
  account: codexAccount,
  needs: codexNeeds,

  async start(request: CallRequest): Promise<Conversation> {
    const config = readConfig(request.env);
    const trail = {
      words: ['"thread.started"', '"turn.completed"'],
      folder: codexHome(request.env),
      model: request.argument ?? config.model,
    };
    return { ...codexCommand(request, config), ...streamReader(request, await createMeter(trail, Date.now())), trail };
  },

  async recount(trail: SpendTrail, since: number): Promise<SpendReader> {
    return streamReader({ cwd: '/' }, await createMeter(trail, since));
  },
};

async function createMeter({ folder = '', model }: SpendTrail, since: number): Promise<CodexMeter> {
  return codexMeter((thread) => followRollouts(folder, thread, since), model, await loadPrices('openai'));
}
