import type { Step } from '../../core/events.ts';
import { oneLine } from '../../core/text.ts';
import { readStash, restoreStash } from '../../workspace/stash.ts';
import { type StepContext, warn } from '../context.ts';
import { converse, heldByLimit } from '../converse.ts';
import { turnPrompt } from '../prompts/turn.ts';
import { agentSite } from '../sites.ts';

export async function turn(step: StepContext, { turn: number, role }: Extract<Step, { kind: 'turn' }>): Promise<void> {
  const { context } = step;
  if (await heldByLimit(context, role)) return;
  const { state } = context.journal;
  const stash = readStash(context.repository);
  await converse(step, agentSite(context), {
    turn: number,
    role,
    prompt: ({ howToBlock }) => turnPrompt(state, number, role, howToBlock),
  });
  for (const { message } of await restoreStash(context.repository, stash)) {
    warn(
      context,
      `Your stash entry "${oneLine(message, 80)}" went missing during turn ${number}, and pawl put it back. If the agent applied it, it may be in the change.`,
    );
  }
}
