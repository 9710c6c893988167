// A run with an assignment that turns out to need no change.

import { nothingToFix, whyNotReproduced } from '../../forge/ci/reproduction.ts';
import type { Decision, Report } from '../../journal/events.ts';
import { greenAtStart, headOf, lastTurnCall } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { endWith } from '../../journal/steps.ts';
import { formatList } from '../../shared/text.ts';
import { nextReportStep } from './report.ts';

/** What the run does instead of a turn, when nothing has changed and nothing needs to. */
export function decideWithoutChange(state: RunState): Decision | undefined {
  const { assignment } = state.spec;
  const { report } = state.delivery;
  const { flaky } = state.work;
  if (
    !assignment ||
    state.rebase.current ||
    headOf(state).tree !== state.spec.origin.tree ||
    state.steering.notePending
  )
    return undefined;
  const write = (written: Report): Decision =>
    report ? nextReportStep(state) : { kind: 'record', event: { type: 'reported', report: written } };
  const last = lastTurnCall(state);
  const green = greenAtStart(state);
  if (last) {
    if (!green || !assignment.optional || last.end?.kind !== 'done') return undefined;
    return write({
      text: [whyNotReproduced(state), 'The agent found nothing to change.', last.summary].filter(Boolean).join(' '),
      quiet: !assignment.asks,
    });
  }
  if (assignment.asks || assignment.rebase?.conflicts.length) return undefined;
  // A CI failure that the checks do not reproduce is reported. The run is never `met`.
  if (nothingToFix(state)) {
    return green && flaky.length > 0
      ? write({ text: `This is a flake: ${formatList(flaky)} failed and then passed on the same code.` })
      : nextReportStep(state);
  }
  if (!green || !assignment.rebase) return undefined;
  return endWith({ outcome: 'met', reason: 'The branch is rebased, and the checks pass on it. No agent was needed.' });
}
