// Choosing among a fan-out's candidates.

import { compareScores } from '../../checks/score.ts';
import type { Child, ChildResult, Choice } from '../../journal/child.ts';
import type { RunState } from '../../journal/state.ts';
import type { Mask } from '../../security/redact.ts';
import { formatList, oneLine } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';

export type FinishedCandidate = Child & { result: ChildResult };

export const CHOICE_SCHEMA: Record<string, unknown> = {
  type: 'object',
  additionalProperties: false,
  required: ['winner', 'reasons'],
  properties: { winner: { type: 'integer' }, reasons: { type: 'array', items: { type: 'string' } } },
};

/** The candidates that have ended, smallest change first. */
export function finishedCandidates(state: RunState): FinishedCandidate[] {
  return state.subruns.children
    .filter((child): child is FinishedCandidate => child.kind === 'candidate' && child.result !== undefined)
    .sort((a, b) => a.result.lines - b.result.lines || a.result.files - b.result.files || a.number - b.number);
}

/** Work with a concern that nobody has accepted counts only if no other candidate passed. */
export function passingCandidates(state: RunState): FinishedCandidate[] {
  const passing = finishedCandidates(state).filter(({ result }) => result.passed);
  const clear = passing.filter(({ result }) => !result.hasOpenConcerns);
  return clear.length > 0 ? clear : passing;
}

/** Undefined unless the judge's answer names a candidate that passed. */
export function readChoice(answer: unknown, state: RunState, mask: Mask): Choice | undefined {
  const { winner, reasons } = Object(answer) as Record<string, unknown>;
  const chosen = passingCandidates(state).find(({ number }) => number === winner);
  const given = (Array.isArray(reasons) ? reasons : []).filter((reason) => typeof reason === 'string');
  return (
    chosen && {
      winner: chosen.number,
      by: 'judge',
      reasons: given.slice(0, 10).map((reason) => oneLine(mask(reason), 500)),
    }
  );
}

/** The choice when no judge has made one. If no candidate passed, the one with the best score is chosen. */
export function choiceByRule(state: RunState): Choice {
  const passing = passingCandidates(state);
  // If the checks passed from the start, an empty change passes too. It must not win as the smallest.
  const smallest = passing.find(({ result }) => result.files > 0) ?? passing[0];
  if (smallest) return { winner: smallest.number, by: passing.length > 1 ? 'size' : 'only', reasons: [] };
  const scored = finishedCandidates(state).sort(
    ({ result: a }, { result: b }) =>
      b.score.length - a.score.length || compareScores(a.score, b.score) || Number(!a.doubts) - Number(!b.doubts),
  );
  return { winner: scored[0]?.number ?? 1, by: 'score', reasons: [] };
}

export function describeChoice(state: RunState): string | undefined {
  const { choice } = state.subruns;
  const { goal } = state.spec;
  if (!choice) return undefined;
  const winner = `candidate ${choice.winner}`;
  const passed = `${passingCandidates(state).length} of ${count(goal.fanout ?? 0, 'candidate')} passed`;
  const silence = goal.judge ? 'The judge gave no valid verdict' : 'There is no judge';
  const texts = {
    judge: `${passed}, and the judge chose ${winner}${choice.reasons.length > 0 ? `: ${formatList(choice.reasons, 3).replace(/\.$/, '')}` : ''}.`,
    size: `${passed}. ${silence}, so the smallest change won: ${winner}.`,
    only: `${passed}: ${winner}.`,
    score: `None of ${count(goal.fanout ?? 0, 'candidate')} passed, and ${winner} came nearest.`,
  };
  return texts[choice.by];
}
