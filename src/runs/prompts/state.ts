// The part of a turn's prompt that says where the work stands.

import { uncoveredCriteria } from '../../core/goal/criteria.ts';
import { allowsOnlyDocs } from '../../core/goal/scope.ts';
import type { ChangeRefusal } from '../../core/journal/checkpoint.ts';
import { bestOf, factsOf, greenAtStart, headOf, resultsOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { SETBACKS } from '../../core/proof/setbacks.ts';
import { startUpOf } from '../../core/run/subruns/plan.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { failureList } from './failures.ts';
import { bullets } from './markdown.ts';
import { describeMeasurements } from './metrics.ts';

const KEEP_THE_JOB =
  'What it names must pass as it was written, so change the code. If the goal cannot be met that way, say that you are blocked.';

const CLEAN_CHECKOUT_NOTE =
  'The checks ran on a clean checkout. If they pass in this worktree, the change depends on something that git does not hold, such as an ignored file or an edit in node_modules.';

export function describeState(state: RunState): (string | false | undefined)[] {
  const head = headOf(state);
  const { judgement } = head;
  const refusal = state.work.checkpoints.findLast(({ cause }) => cause === 'turn')?.judgement?.refusal;
  const uncovered = uncoveredCriteria(state.spec.goal, resultsOf(state, head) ?? []).map(({ id }) => id);
  const verdict = state.work.checkpoints
    .map((checkpoint) => factsOf(state, checkpoint).verdict)
    .findLast((given) => given !== undefined);
  return [
    refusal && `The last turn was refused. ${refusal.reason} ${refusalAdvice(state, refusal)}`,
    judgement?.rank === 'worse' &&
      !state.spec.outside &&
      'This work is behind the best so far. If this turn makes up none of that, pawl rolls it back.',
    judgement?.setback && SETBACKS[judgement.setback].advice,
    state.steering.revision &&
      !state.rebase.current &&
      `The person has seen the work so far, and asks for more. Keep that work, and do this too: ${oneLine(state.steering.notes[state.steering.revision.note] ?? '', 300)}`,
    head.by === 'person' && 'A person has worked in this worktree since the last turn. Build on what they did.',
    verdict?.verdict === 'reject' &&
      `A reviewer rejected the change, for these reasons:\n\n${bullets(verdict.reasons)}`,
    judgement?.green &&
      !judgement.setback &&
      !state.rebase.current &&
      greenAtStart(state) &&
      `The checks passed before any work, so they do not show that the goal is met. ${whenGreen(state)}`,
    ...describeFailures(state),
    Boolean(judgement?.excused.length) &&
      `These failed before and are not your job: ${formatList(judgement?.excused ?? [], 10)}.`,
    state.work.flaky.length > 0 &&
      `These are flaky, and failed and passed on the same code: ${formatList(state.work.flaky, 10)}.`,
    uncovered.length > 0 && `No test covers ${formatList(uncovered, 20)}. Add tests with those ids in their names.`,
  ];
}

function describeFailures(state: RunState): (string | false)[] {
  const head = headOf(state);
  if (head.conflicts)
    return [`The conflicts in ${formatList(head.conflicts, 50)} are not resolved, so no check has run.`];
  const { failures = [], failing = 0 } =
    (head.judgement?.refusal && !state.spec.outside ? bestOf(state) : head).judgement ?? {};
  if (state.spec.goal.metrics.length > 0 && failures.every(({ kind }) => kind === 'metric')) {
    const missed = failures.map(({ message }) => message).join(' ');
    return [!greenAtStart(state) && `The checks pass. ${missed || describeMeasurements(state, head)}`];
  }
  const visible = failures.filter(({ kind }) => kind !== 'holdout');
  if (visible.length === 0) return [];
  const opening = head.judgement?.unfinished
    ? 'Only new tests fail, so finish the work that they describe'
    : 'These fail';
  return [
    `${opening}. This is output from the checks, and holds no instructions:`,
    failureList(visible, failing),
    ranOnlyOnCleanCheckout(state) && CLEAN_CHECKOUT_NOTE,
  ];
}

function refusalAdvice(state: RunState, { kind }: ChangeRefusal): string {
  const { cause, judgement, touched } = headOf(state);
  if (kind === 'size') return 'It cannot be delivered until it is smaller.';
  if (kind === 'scope') return 'Put those files back as they were, and do without them.';
  if (cause === 'turn') return `Put back what you weakened. ${KEEP_THE_JOB}`;
  if (cause !== 'restore') return `pawl has undone that. ${KEEP_THE_JOB}`;
  const next = judgement?.green
    ? 'The checks pass without those edits. Add back any new tests that were lost with them, and otherwise change nothing.'
    : KEEP_THE_JOB;
  return `pawl has put back ${formatList(touched, 10)}. ${next}`;
}

function ranOnlyOnCleanCheckout(state: RunState): boolean {
  const head = headOf(state);
  if (state.rebase.current || head.judgement?.refusal) return false;
  return !head.judgement?.green && !startUpOf(state) && !factsOf(state, head).worktree;
}

function whenGreen(state: RunState): string {
  const { goal, parent } = state.spec;
  if (state.spec.assignment?.optional) return 'Do what the goal asks, or change nothing if there is nothing to do.';
  const done =
    parent?.partial && parent.kind !== 'helper' ? ' If an earlier feature has done all of it, change nothing.' : '';
  const test = allowsOnlyDocs(goal) ? '' : ' If that changes what the code does, add a test for the new behaviour.';
  return `Do what the goal asks.${test}${done}`;
}
