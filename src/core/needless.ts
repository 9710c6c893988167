// Work under an order that turns out to need no change.
import type { Decision, Report } from './events.ts';
import { towardReport } from './report.ts';
import { greenAtStart, headOf, lastTurnCall, type RunState } from './state.ts';
import { listOf } from './text.ts';

/** What the run does in place of a turn, when its checks pass with nothing changed. */
export function withoutChange(state: RunState): Decision | undefined {
  const { order, report, flaky } = state;
  if (!order || !greenAtStart(state) || headOf(state).tree !== state.origin.tree || state.noteOwed) return undefined;
  const write = (written: Report): Decision =>
    report ? towardReport(state) : { kind: 'record', event: { type: 'reported', report: written } };
  const last = lastTurnCall(state);
  if (last) {
    if (!order.optional || last.end?.kind !== 'done') return undefined;
    return write({
      text: `The agent found nothing to change. ${last.summary ?? ''}`.trim(),
      quiet: order.expects !== 'requests',
    });
  }
  // A failure that is not there to be mended is reported, and never met.
  if (order.expects === 'failure') {
    return flaky.length > 0
      ? write({ text: `This is a flake: ${listOf(flaky)} failed and then passed on the same code.` })
      : towardReport(state);
  }
  if (order.expects !== 'rebase') return undefined;
  return {
    kind: 'deliver',
    ending: { outcome: 'met', reason: 'The branch is rebased, and the checks pass on it. No agent was needed.' },
  };
}
