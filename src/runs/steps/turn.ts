import { readProposals } from '../../core/actions/validate.ts';
import { factsOf, headOf } from '../../core/journal/selectors.ts';
import type { Step } from '../../core/journal/steps.ts';
import { readCommitStyle } from '../../workspace/git/commit-style.ts';
import type { StepContext } from '../context.ts';
import { invokeAgent, mayNotCall } from '../exec/agent-call.ts';
import { agentWorktree, updatePackages } from '../exec/worktrees.ts';
import { turnPrompt } from '../prompts/turn.ts';

export async function turn(step: StepContext, { turn: number, role }: Extract<Step, { kind: 'turn' }>): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, role)) return;
  const { state } = context.journal;
  // Checks in the worktree would have done this. If it fails, the checks have reported that already.
  if (number > 1 && !factsOf(state, headOf(state)).worktree) await updatePackages(step);
  const { base, tree, uncommitted } = state.spec.origin;
  context.commitStyle ??= await readCommitStyle(context.repository, uncommitted ? `${base}^` : base, tree);
  const { commitStyle } = context;
  const { answer } = await invokeAgent(step, agentWorktree(context), {
    turn: number,
    role,
    prompt: (adapter) => turnPrompt(state, number, role, adapter, commitStyle),
  });
  const proposals = state.spec.assignment ? readProposals(answer, context.mask) : [];
  if (proposals.length > 0) context.journal.emit({ type: 'proposed', proposals });
}
