import fs from 'node:fs';
import type { Adapter } from '../../../agents/adapter.ts';
import { MANIFESTS } from '../../../agents/manifests.ts';
import { headOf } from '../../../core/journal/selectors.ts';
import { findConcerns } from '../../../core/proof/proof.ts';
import { verdictOfCall, verdictSchema } from '../../../core/proof/verifier-answer.ts';
import { listScreenshots } from '../../../core/views/screenshots.ts';
import { readablePatch } from '../../../workspace/git/objects.ts';
import { instructionPattern, restoreInstructions } from '../../../workspace/instructions.ts';
import { type StepContext, warn } from '../../context.ts';
import { invokeAgent, mayNotCall } from '../../exec/agent-call.ts';
import { inCleanCheckout } from '../../exec/worktrees.ts';
import { verifyPrompt } from '../../prompts/verify.ts';
import { copyOf, pullCopies } from '../../queries/shared-files.ts';

/** Models accept a limited number of images. Screenshots from before the change are dropped first. */
const MOST_IMAGES = 20;

export async function verify(step: StepContext): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, 'verify')) return;
  const { state } = context.journal;
  const head = headOf(state);
  const concerns = findConcerns(state);
  const patch = await readablePatch(context.repository, state.spec.origin.tree, head.tree, ['--find-renames']);
  const taken = listScreenshots(state, head);
  await pullCopies(context.store, taken);
  const shown = taken
    .map((shot) => ({ ...shot, file: copyOf(context.store, shot.file) }))
    .filter(({ file }) => fs.existsSync(file))
    .slice(-MOST_IMAGES);
  const images = shown.map(({ file }) => file);
  const { tree, firstTree = tree, hidden } = state.spec.origin;
  const mayCarry = (file: string): boolean => !state.spec.assignment?.foreign && !hidden.includes(file);
  const outcome = await inCleanCheckout(step, head, 'verifier', async (prepared) => {
    // Otherwise the builder could write its own verifier's instructions.
    const instructions = instructionPattern(MANIFESTS);
    const restored = await restoreInstructions(prepared.worktree, instructions, firstTree, head.tree, mayCarry);
    const prompt = ({ howToAnswer }: Adapter): string => verifyPrompt(state, patch, howToAnswer, shown, restored);
    return invokeAgent(step, prepared, {
      turn: head.turn,
      role: 'verify',
      prompt,
      images,
      answerSchema: verdictSchema(concerns),
    });
  });
  if ('failure' in outcome) {
    warn(context, `The verifier could not be called. ${outcome.failure}`);
    return context.journal.emit({ type: 'verified', tree: head.tree, verdict: null });
  }
  const verdict = verdictOfCall(state, concerns, outcome.value, context.mask);
  if (verdict !== undefined) context.journal.emit({ type: 'verified', tree: head.tree, verdict });
}
