// The part of a prompt that says what may change.

import { allowsOnlyDocs } from '../../core/goal/scope.ts';
import { onlyJudges } from '../../core/journal/run-kind.ts';
import type { RunState } from '../../core/journal/state.ts';
import { redChecks } from '../../core/proof/reruns/fixed-tests.ts';
import { formatList } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { bullets } from './markdown.ts';

export function describeScope(state: RunState): string {
  const { goal } = state.spec;
  const { lease } = state.work;
  const judge = goal.verifier === null ? 'person' : 'reviewer';
  const changesCode = !allowsOnlyDocs(goal);
  const globs = (list: string[]): string => list.map((glob) => `\`${glob.replace(/^\//, '')}\``).join(', ');
  return bullets([
    ...[goal.allow, ...(goal.within ?? [])].map((list) => list.length > 0 && `Change only ${globs(list)}.`),
    `Do not change ${goal.deny.length > 0 ? `${globs(goal.deny)}, ` : ''}secret files or \`.pawl/\`. A change outside the scope is ${onlyJudges(state.spec) ? 'refused' : 'undone'}.`,
    changesCode &&
      `Tests, fixtures and whatever configures or runs the checks are protected${goal.protect.length > 0 ? `, and so is ${globs(goal.protect)}` : ''}. You may add tests. ${redChecks(state).length > 0 ? 'A test that failed at the start is the job: it must pass as it was written. ' : ''}Change or remove a test that passed only where the goal changes that behaviour, because a ${judge} must accept each such edit.`,
    changesCode &&
      `A ${judge} must also accept any suppressed lint or type error, swallowed error, or special case for a test’s values.`,
    goal.unprotect.length > 0 && `You may change ${globs(goal.unprotect)} freely.`,
    Boolean(lease?.carried.length) &&
      `These come from set-up, and no edit to them is kept: ${formatList(lease?.carried ?? [], 10)}.`,
    `The whole change may have ${count(goal.budget.files, 'file')} and ${count(goal.budget.lines, 'line')}.`,
  ]);
}
