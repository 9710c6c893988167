import { readProposals } from '../../core/actions/validate.ts';
import type { Step } from '../../core/journal/steps.ts';
import type { StepContext } from '../context.ts';
import { invokeAgent, mayNotCall } from '../exec/agent-call.ts';
import { agentWorktree } from '../exec/worktrees.ts';
import { turnPrompt } from '../prompts/turn.ts';

export async function turn(step: StepContext, { turn: number, role }: Extract<Step, { kind: 'turn' }>): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, role)) return;
  const { state } = context.journal;
  const { answer } = await invokeAgent(step, agentWorktree(context), {
    turn: number,
    role,
    prompt: ({ howToBlock }) => turnPrompt(state, number, role, howToBlock),
  });
  const proposals = state.spec.assignment ? readProposals(answer, context.mask) : [];
  if (proposals.length > 0) context.journal.emit({ type: 'proposed', proposals });
}
