// Short notes on what was tried, for an agent that starts with no memory of it.

import type { Checkpoint } from '../../core/journal/checkpoint.ts';
import type { CallRecord, RunState } from '../../core/journal/state.ts';
import { SETBACKS } from '../../core/proof/setbacks.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { bullets } from './markdown.ts';

const NOTES_KEPT = 6;

export function historyNotes(state: RunState): string {
  const calls = state.agents.calls.filter(({ checkpoint, end }) => {
    const worked = Boolean(state.work.checkpoints[checkpoint ?? -1]?.touched.length);
    return checkpoint !== undefined && (worked || (end?.kind !== 'rate-limit' && end?.kind !== 'auth'));
  });
  const skipped = calls.length - NOTES_KEPT;
  return bullets([
    skipped > 0 && `${count(skipped, 'earlier turn')} left out.`,
    ...calls.slice(-NOTES_KEPT).map((call) => noteOn(state, call)),
  ]);
}

function noteOn(state: RunState, call: CallRecord): string {
  const at = call.checkpoint ?? 0;
  const { touched, dropped, judgement } = state.work.checkpoints[at] as Checkpoint;
  const then = state.work.checkpoints[at + 1]?.cause;
  const sentences = [
    `Turn ${call.turn} ${touched.length > 0 ? `changed ${formatList(touched, 6)}` : 'changed nothing'}.`,
    endNote(call),
    dropped.outOfScope.length > 0 &&
      `Its changes to ${formatList(dropped.outOfScope, 10)} were outside the scope and were undone.`,
    dropped.leftovers.length > 0 && `Files that the checks write were left out: ${formatList(dropped.leftovers)}.`,
    judgement && resultNote(judgement),
    then === 'restore' && 'pawl put the protected files back.',
    then === 'rollback' &&
      `pawl rolled the worktree back to the best state, from ${turnName(state.work.checkpoints[at + 1])}.`,
    call.blocked
      ? `It asked: "${oneLine(call.blocked, 500)}"`
      : call.summary && `It said: "${oneLine(call.summary, 300)}"`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function turnName(checkpoint: Checkpoint | undefined): string {
  return checkpoint?.turn ? `turn ${checkpoint.turn}` : 'the start';
}

function endNote({ end }: CallRecord): string | undefined {
  if (end?.kind === 'cut') return `It was cut short because ${end.message}.`;
  if (end?.kind === 'other') return `It crashed: ${oneLine(end.message, 200)}.`;
  return end?.kind === 'done' ? undefined : 'It was broken off before it had finished.';
}

function resultNote({ refusal, setback, failing, fixed, broke, green }: NonNullable<Checkpoint['judgement']>): string {
  if (refusal) return `It was refused. ${refusal.reason}`;
  if (setback) return SETBACKS[setback].history;
  if (green) return 'The checks passed.';
  const broken =
    broke.length > 0
      ? `; it broke ${formatList(
          broke.map((name) => `"${oneLine(name, 100)}"`),
          3,
        )}`
      : '';
  return `${count(failing, 'failure')} left${fixed > 0 ? `, ${fixed} fixed` : ''}${broken}.`;
}
