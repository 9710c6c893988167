import { MANIFESTS } from '../../../agents/manifests.ts';
import { answerCounts } from '../../../core/journal/agent.ts';
import { CHANGE_SCHEMA, readProposal } from '../../../core/run/kinds/experiment/change.ts';
import { experimentIn } from '../../../core/run/kinds/experiment/index.ts';
import { InputError } from '../../../core/shared/errors.ts';
import type { StepContext } from '../../context.ts';
import { invokeAgent, mayNotCall } from '../../exec/agent-call.ts';
import { agentWorktree } from '../../exec/worktrees.ts';
import { tunePrompt } from '../../prompts/tune.ts';
import { prepareOffer } from './edit-config.ts';

/**
 * Asks the proposer for a change. Its worktree is empty, because the current code contains the solutions to the cases.
 */
export async function propose(step: StepContext): Promise<void> {
  const { context } = step;
  const { journal, mask, host } = context;
  const { state } = journal;
  const { tuning } = experimentIn(state);
  if (!tuning) throw new Error('Only a tuning has a proposer.');
  if (await mayNotCall(context, 'tune')) return;
  const { end, answer } = await invokeAgent(step, agentWorktree(context), {
    turn: 1,
    role: 'tune',
    answerSchema: CHANGE_SCHEMA,
    prompt: ({ howToAnswer }) => tunePrompt(state, tuning, howToAnswer),
  });
  if (answer === undefined || !answerCounts(end)) return;
  const proposal = readProposal(answer, tuning, mask, MANIFESTS);
  if ('error' in proposal) return journal.emit({ type: 'change-refused', fault: proposal.error });
  const { change, why } = proposal;
  if (!change) return journal.emit({ type: 'change-declined', why });
  try {
    const offer = await prepareOffer(context.repository.checkout, tuning, change, host.env);
    journal.emit({ type: 'change-proposed', proposed: { ...offer, why } });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    journal.emit({ type: 'change-refused', fault: error.message });
  }
}
