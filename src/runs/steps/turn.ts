import { readProposals } from '../../core/actions/vet.ts';
import type { Step } from '../../core/events.ts';
import { oneLine } from '../../core/text.ts';
import { readStash, restoreStash } from '../../workspace/stash.ts';
import { type Context, type StepContext, warn } from '../context.ts';
import { converse, mayNotCall } from '../converse.ts';
import { turnPrompt } from '../prompts/turn.ts';
import { agentSite } from '../sites.ts';

export async function turn(step: StepContext, { turn: number, role }: Extract<Step, { kind: 'turn' }>): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, role)) return;
  const { state } = context.journal;
  await keepingStash(context, `turn ${number}`, async () => {
    const { answer } = await converse(step, agentSite(context), {
      turn: number,
      role,
      prompt: ({ howToBlock }) => turnPrompt(state, number, role, howToBlock),
    });
    const proposals = state.order ? readProposals(answer, context.mask) : [];
    if (proposals.length > 0) context.journal.emit({ type: 'proposed', proposals });
  });
}

/** Every worktree shares the user's stash, so what an agent takes from it is put back. */
export async function keepingStash(context: Context, during: string, work: () => Promise<void>): Promise<void> {
  const stash = readStash(context.repository);
  await work();
  for (const { message } of await restoreStash(context.repository, stash)) {
    warn(
      context,
      `Your stash entry "${oneLine(message, 80)}" went missing during ${during}, and pawl put it back. If the agent applied it, it may be in the change.`,
    );
  }
}
