// Short notes on what was tried, for an agent that starts with no memory of it.

import type { Checkpoint } from '../../core/journal/checkpoint.ts';
import type { CallRecord, RunState } from '../../core/journal/state.ts';
import { SETBACKS } from '../../core/proof/setbacks.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { bullets } from './markdown.ts';
import { describeMeasurements } from './metrics.ts';

const TURNS_KEPT = 6;
/** An agent that looks for gains must not try an idea twice, so it is told of more turns. */
const TURNS_KEPT_WITH_METRICS = 20;
/** The notes of the latest turns are shown whole, and earlier ones are cut to one line. */
const WHOLE_NOTES = 2;

export function historyNotes(state: RunState): string {
  const calls = state.agents.calls.filter(({ checkpoint, end }) => {
    const worked = Boolean(state.work.checkpoints[checkpoint ?? -1]?.touched.length);
    return checkpoint !== undefined && (worked || (end?.kind !== 'rate-limit' && end?.kind !== 'auth'));
  });
  const kept = calls.slice(state.spec.goal.metrics.length > 0 ? -TURNS_KEPT_WITH_METRICS : -TURNS_KEPT);
  const skipped = calls.length - kept.length;
  return bullets([
    skipped > 0 && `${count(skipped, 'earlier turn')} left out.`,
    ...kept.map((call, at) => `${describeTurn(state, call)}${quoteAgent(call, at >= kept.length - WHOLE_NOTES)}`),
  ]);
}

function describeTurn(state: RunState, call: CallRecord): string {
  const at = call.checkpoint ?? 0;
  const checkpoint = state.work.checkpoints[at] as Checkpoint;
  const { touched, dropped, judgement } = checkpoint;
  const then = state.work.checkpoints[at + 1]?.cause;
  const sentences = [
    `Turn ${call.turn} ${touched.length > 0 ? `changed ${formatList(touched, 6)}` : 'changed nothing'}.`,
    endNote(call),
    dropped.outOfScope.length > 0 &&
      `Its changes to ${formatList(dropped.outOfScope, 10)} were outside the scope and were undone.`,
    dropped.leftovers.length > 0 && `Files that the checks write were left out: ${formatList(dropped.leftovers)}.`,
    judgement && resultNote(judgement),
    judgement && !judgement.refusal && touched.length > 0 && describeMeasurements(state, checkpoint),
    then === 'restore' && 'pawl put the protected files back.',
    then === 'rollback' &&
      `pawl rolled the worktree back to the best state, from ${turnName(state.work.checkpoints[at + 1])}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function quoteAgent({ blocked, summary, note = summary }: CallRecord, isWhole: boolean): string {
  if (blocked) return ` It asked: "${oneLine(blocked, 500)}"`;
  if (!note) return '';
  return isWhole ? ` Its note:\n${note.replace(/^/gm, '> ')}` : ` Its note: "${oneLine(note, 400)}"`;
}

function turnName(checkpoint: Checkpoint | undefined): string {
  return checkpoint?.turn ? `turn ${checkpoint.turn}` : 'the start';
}

function endNote({ end }: CallRecord): string | undefined {
  if (end?.kind === 'cut') return `It was cut short because ${end.message}.`;
  if (end?.kind === 'other') return `It crashed: ${oneLine(end.message, 200)}.`;
  return end?.kind === 'done' ? undefined : 'It was broken off before it had finished.';
}

function resultNote({
  refusal,
  setback,
  failures,
  failing,
  fixed,
  broke,
  green,
}: NonNullable<Checkpoint['judgement']>): string {
  if (refusal) return `It was refused. ${refusal.reason}`;
  if (setback) return SETBACKS[setback].history;
  if (green || failures.every(({ kind }) => kind === 'metric')) return 'The checks passed.';
  const broken =
    broke.length > 0
      ? `; it broke ${formatList(
          broke.map((name) => `"${oneLine(name, 100)}"`),
          3,
        )}`
      : '';
  return `${count(failing, 'failure')} left${fixed > 0 ? `, ${fixed} fixed` : ''}${broken}.`;
}
