import type { Step } from '../../core/events.ts';
import type { StepContext } from '../context.ts';
import { converse, heldByLimit } from '../converse.ts';
import { turnPrompt } from '../prompts/turn.ts';
import { agentSite } from '../sites.ts';

export async function turn(step: StepContext, { turn: number, role }: Extract<Step, { kind: 'turn' }>): Promise<void> {
  const { context } = step;
  if (await heldByLimit(context, role)) return;
  const { state } = context.journal;
  await converse(step, agentSite(context), {
    turn: number,
    role,
    prompt: ({ howToBlock }) => turnPrompt(state, number, role, howToBlock),
  });
}
