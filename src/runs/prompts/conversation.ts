// What the agent of a person's own conversation is told: the contract, and why it is sent back.

import { HOW_TO_BLOCK } from '../../agents/shared/turn-answer.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { turnsUsed } from '../../core/limits/budget.ts';
import { oneLine } from '../../core/shared/text.ts';
import { checkList, goalSections } from './goal.ts';
import { document, section } from './markdown.ts';
import { describeScope } from './scope.ts';
import { describeState } from './state.ts';

export function contractPrompt(state: RunState): string {
  return document(
    'The person has set a goal for this conversation with pawl. Work toward it now, in this checkout.',
    ...goalSections(state),
    section(
      'Checks',
      'Whenever you end your turn, pawl runs these on a clean copy of the checkout, and sends you back if the goal is not met:',
      checkList(state),
      'Their results count, and your word does not. Only the person can change or drop the goal.',
    ),
    headOf(state).judgement && section('Where things stand', ...describeState(state)),
    section('Scope', describeScope(state)),
    section('If you are blocked', HOW_TO_BLOCK),
  );
}

export function sendBackPrompt(state: RunState): string {
  const { budget, text } = state.spec.goal;
  const { changes, judgement } = headOf(state);
  return document(
    `pawl has checked your work in ${state.spec.origin.checkout}, and the goal is not met: ${oneLine(text, 500)}`,
    changes.length === 0 && 'Nothing has changed since the goal was set.',
    judgement?.rank === 'worse' && 'More fails now than before.',
    ...describeState(state),
    `Go on. That was turn ${turnsUsed(state)} of at most ${budget.turns}. ${HOW_TO_BLOCK}`,
  );
}
