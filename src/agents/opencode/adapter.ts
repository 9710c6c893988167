import { formatList } from '../../core/shared/text.ts';
import type { Adapter, AgentEvent, CallRequest, Conversation, SpendReader, SpendTrail } from '../adapter.ts';
import { HOW_TO_ANSWER } from '../shared/answer.ts';
import { loadPrices } from '../shared/prices.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import { opencodeAccount } from './account.ts';
import { opencodeCommand } from './command.ts';
import { branchPlugins } from './plugins.ts';
import { streamReader } from './stream.ts';
import { opencodeNeeds } from './user.ts';

export const opencode: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: HOW_TO_ANSWER,
  refuses: { filesIn: branchPlugins, why: whyRefused },
  needs: opencodeNeeds,
  account: opencodeAccount,

  async start(request: CallRequest): Promise<Conversation> {
    const plugins = branchPlugins(request.cwd);
    if (plugins.length > 0) return refusal(plugins);
    const trail = { words: ['"step_finish"'], model: request.argument };
    return { ...opencodeCommand(request), ...streamReader(request, await loadPrices()), trail };
  },

  async recount({ model }: SpendTrail): Promise<SpendReader> {
    return streamReader({ cwd: '/', argument: model }, await loadPrices());
  },
};

function whyRefused(plugins: string[]): string {
  return `opencode cannot be kept from running a branch's plugins, so pawl does not start it here: see ${formatList(plugins)}. Use another agent or, if you trust them, "acp:opencode acp".`;
}

/** A call that fails without starting opencode. */
function refusal(plugins: string[]): Conversation {
  const message = whyRefused(plugins);
  return {
    command: 'exit 1',
    read: (): undefined => undefined,
    exited: (): AgentEvent[] => [{ type: 'error', error: { kind: 'other', message } }],
  };
}
