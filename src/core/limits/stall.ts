import type { Checkpoint } from '../journal/checkpoint.ts';
import type { Ending } from '../journal/ending.ts';
import { callsOfAttempt, headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { Step } from '../journal/steps.ts';
import { verifierDispute } from '../proof/escalation.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';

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
  return (
    changedNothingTwice(state, worked) ??
    returnedToEarlierStates(state, worked) ??
    fixesUndoEachOther(state, worked) ??
    outOfPatience(state, turns)
  );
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

function turnNames(turns: readonly Turn[]): string {
  return `Turns ${formatList(turns.map(({ checkpoint }) => String(checkpoint.turn)))}`;
}

function changedNothing(state: RunState, { checkpoint, index }: Turn): boolean {
  return state.work.checkpoints[index - 1]?.tree === checkpoint.tree;
}

function changedNothingTwice(state: RunState, turns: readonly Turn[]): string | undefined {
  const lastTwo = turns.slice(-2);
  if (lastTwo.length < 2 || !lastTwo.every((turn) => changedNothing(state, turn))) return undefined;
  const dropped = lastTwo.flatMap(({ checkpoint }) => checkpoint.dropped.outOfScope);
  const where =
    dropped.length > 0 ? ` inside the scope; pawl undid changes to ${formatList([...new Set(dropped)])}` : '';
  const written = [...new Set(lastTwo.flatMap(({ checkpoint }) => checkpoint.dropped.leftovers))];
  const remedy = ` pawl left out ${formatList(written)}, which the checks write. To have such a file delivered, name it in the goal.`;
  return `${turnNames(lastTwo)} changed nothing${where}.${written.length > 0 ? remedy : ''}`;
}

/** Returning to an earlier state once is a normal way to leave a wrong path. Twice means going in circles. */
function returnedToEarlierStates(state: RunState, turns: readonly Turn[]): string | undefined {
  const returns = turns.filter(
    (turn) =>
      !changedNothing(state, turn) &&
      state.work.checkpoints.findIndex(({ tree }) => tree === turn.checkpoint.tree) < turn.index,
  );
  return returns.length >= 2 ? `${turnNames(returns)} only brought back earlier states of the code.` : undefined;
}

function fixesUndoEachOther(state: RunState, turns: readonly Turn[]): string | undefined {
  const swaps = turns.filter(({ checkpoint: { judgement }, index }) => {
    if (!judgement || judgement.fixed === 0 || judgement.broke.length === 0) return false;
    return state.work.checkpoints.findIndex((earlier) => earlier.judgement?.signature === judgement.signature) < index;
  });
  if (swaps.length < 2) return undefined;
  const broken = [...new Set(swaps.flatMap(({ checkpoint }) => checkpoint.judgement?.broke ?? []))];
  return `One fix keeps undoing another: ${formatList(broken.map((name) => `"${name}"`))} fail in turns.`;
}

function outOfPatience(state: RunState, turns: readonly Turn[]): string | undefined {
  if (turns.length < state.spec.goal.budget.patience) return undefined;
  return `Patience ran out: ${count(turns.length, 'turn')} in a row brought no improvement.`;
}

/** A regression gets one turn to be fixed, and more turns for as long as each fixes part of it. A try at a gain that brought none has nothing to fix. */
export function needsRollback(state: RunState): boolean {
  const head = headOf(state);
  const behind = ({ judgement }: Checkpoint): boolean => judgement?.rank === 'worse' || judgement?.rank === 'refused';
  if (!behind(head) || head.judgement?.progress) return false;
  if (head.judgement?.setback === 'no-gain') return true;
  const since = state.work.checkpoints.findLastIndex((checkpoint) => !behind(checkpoint));
  const tries = state.agents.calls.filter(
    ({ end, checkpoint = -1 }) => checkpoint > since && (end?.kind === 'done' || end?.kind === 'cut'),
  );
  return tries.length >= 2;
}

/** How the run ends instead of taking `step`, if that is a turn and more turns are unlikely to help. */
export function stalled(state: RunState, step: Step): Ending | undefined {
  const reason = step.kind === 'turn' ? stallReason(state) : undefined;
  if (!reason) return undefined;
  const last = state.work.checkpoints
    .slice(state.steering.attemptStart.checkpoint)
    .findLast(({ judgement }) => judgement?.refusal ?? judgement?.progress);
  const refusal = last?.judgement?.refusal;
  return verifierDispute(state) ?? { outcome: 'stalled', reason: refusal ? `${reason} ${refusal.reason}` : reason };
}
