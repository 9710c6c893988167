import { InputError } from '../../core/errors.ts';
import { CHANGE_SCHEMA, readProposal } from '../../core/experiments/change.ts';
import type { StepContext } from '../context.ts';
import { converse, mayNotCall } from '../converse.ts';
import { tunePrompt } from '../prompts/tune.ts';
import { agentSite } from '../sites.ts';
import { draftOffer } from './offer.ts';

/** Asks for a change. The worktree is empty, since today's code holds the answers to the cases. */
export async function propose(step: StepContext): Promise<void> {
  const { context } = step;
  const { journal, mask, host } = context;
  const { state } = journal;
  const tuning = state.order?.experiment?.tuning;
  if (!tuning) throw new Error('Only a tuning has a proposer.');
  if (await mayNotCall(context, 'tune')) return;
  const { end, answer } = await converse(step, agentSite(context), {
    ...{ turn: 1, role: 'tune', answerSchema: CHANGE_SCHEMA },
    prompt: ({ howToAnswer }) => tunePrompt(state, tuning, howToAnswer),
  });
  if (answer === undefined || (end.kind !== 'done' && end.kind !== 'aborted')) return;
  const proposal = readProposal(answer, tuning, mask);
  if ('fault' in proposal) return journal.emit({ type: 'change-refused', fault: proposal.fault });
  const { change, why } = proposal;
  if (!change) return journal.emit({ type: 'change-declined', why });
  try {
    const offer = await draftOffer(context.repository.checkout, tuning, change, host.env);
    journal.emit({ type: 'change-proposed', proposed: { ...offer, why } });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    journal.emit({ type: 'change-refused', fault: error.message });
  }
}
