import type { Checkpoint } from '../journal/checkpoint.ts';
import { callsOfAttempt, headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { count, listOf } from '../shared/text.ts';

/** A turn's checkpoint, with its index in the run. */
interface Turn {
  checkpoint: Checkpoint;
  index: number;
  /** The agent crashed. That counts as a failure of the agent, and not as repeating itself. */
  failed: boolean;
}

/** Why more turns are unlikely to help, if that is so. */
export function stallReason(state: RunState): string | undefined {
  const turns = turnsSinceProgress(state);
  const worked = turns.filter(({ failed }) => !failed);
  return idle(state, worked) ?? revisiting(state, worked) ?? seesawing(state, worked) ?? impatient(state, turns);
}

export function turnsWithoutProgress(state: RunState): number {
  return turnsSinceProgress(state).length;
}

function turnsSinceProgress(state: RunState): Turn[] {
  const lastProgress = state.work.checkpoints.findLastIndex(({ judgement }) => judgement?.progress);
  return callsOfAttempt(state).flatMap(({ end, checkpoint: index = -1 }) => {
    const checkpoint = state.work.checkpoints[index];
    const counts = end?.kind === 'done' || end?.kind === 'cut' || end?.kind === 'other';
    return checkpoint && counts && index > lastProgress ? [{ checkpoint, index, failed: end.kind === 'other' }] : [];
  });
}

function named(turns: readonly Turn[]): string {
  return `Turns ${listOf(turns.map(({ checkpoint }) => String(checkpoint.turn)))}`;
}

function changedNothing(state: RunState, { checkpoint, index }: Turn): boolean {
  return state.work.checkpoints[index - 1]?.tree === checkpoint.tree;
}

function idle(state: RunState, turns: readonly Turn[]): string | undefined {
  const lastTwo = turns.slice(-2);
  if (lastTwo.length < 2 || !lastTwo.every((turn) => changedNothing(state, turn))) return undefined;
  const dropped = lastTwo.flatMap(({ checkpoint }) => checkpoint.dropped.outOfScope);
  const where = dropped.length > 0 ? ` inside the scope; pawl undid changes to ${listOf([...new Set(dropped)])}` : '';
  const written = [...new Set(lastTwo.flatMap(({ checkpoint }) => checkpoint.dropped.leftovers))];
  const remedy = ` pawl left out ${listOf(written)}, which the checks write. To have such a file delivered, name it in the goal.`;
  return `${named(lastTwo)} changed nothing${where}.${written.length > 0 ? remedy : ''}`;
}

/** Returning to an earlier state once is a normal way to leave a wrong path. Twice means going in circles. */
function revisiting(state: RunState, turns: readonly Turn[]): string | undefined {
  const returns = turns.filter(
    (turn) =>
      !changedNothing(state, turn) &&
      state.work.checkpoints.findIndex(({ tree }) => tree === turn.checkpoint.tree) < turn.index,
  );
  return returns.length >= 2 ? `${named(returns)} only brought back earlier states of the code.` : undefined;
}

function seesawing(state: RunState, turns: readonly Turn[]): string | undefined {
  const swaps = turns.filter(({ checkpoint: { judgement }, index }) => {
    if (!judgement || judgement.fixed === 0 || judgement.broke.length === 0) return false;
    return state.work.checkpoints.findIndex((earlier) => earlier.judgement?.signature === judgement.signature) < index;
  });
  if (swaps.length < 2) return undefined;
  const broken = [...new Set(swaps.flatMap(({ checkpoint }) => checkpoint.judgement?.broke ?? []))];
  return `One fix keeps undoing another: ${listOf(broken.map((name) => `"${name}"`))} fail in turns.`;
}

function impatient(state: RunState, turns: readonly Turn[]): string | undefined {
  if (turns.length < state.spec.goal.budget.patience) return undefined;
  return `Patience ran out: ${count(turns.length, 'turn')} in a row brought no improvement.`;
}

/** A regression gets one turn to be fixed, and more turns for as long as each fixes part of it. */
export function needsRollback(state: RunState): boolean {
  const head = headOf(state);
  const behind = ({ judgement }: Checkpoint): boolean => judgement?.rank === 'worse' || judgement?.rank === 'refused';
  if (!behind(head) || head.judgement?.progress) return false;
  const since = state.work.checkpoints.findLastIndex((checkpoint) => !behind(checkpoint));
  const tries = state.agents.calls.filter(
    ({ end, checkpoint = -1 }) => checkpoint > since && (end?.kind === 'done' || end?.kind === 'cut'),
  );
  return tries.length >= 2;
}
