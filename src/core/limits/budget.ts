import type { Ending } from '../journal/ending.ts';
import { isHalted, lastTurnCall, mustStop, openStep, unrankedEdits } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { Step } from '../journal/steps.ts';
import { callsAgent, isAbortable, STEPS } from '../journal/steps.ts';
import { winnerKeptWaiting } from '../run/subruns/waiting.ts';
import { count, formatCost, formatCount, formatDollars, formatDuration } from '../shared/units.ts';

/** Checks of work that was paid for may finish this long after the time is up. */
export const CHECK_GRACE_MS = 5000;

/** How long the checks took at the start. */
export function checksMs(state: RunState): number {
  return (state.work.baseline ?? []).reduce((sum, { ms }) => sum + ms, 0);
}

/** A call that a rate limit, a failed login, a stop or a crash interrupted does not count. Its turn is taken again. */
export function turnsUsed(state: RunState): number {
  const call = lastTurnCall(state);
  if (!call) return 0;
  const kind = call.end?.kind;
  return kind === 'done' || kind === 'cut' || kind === 'other' ? call.turn : call.turn - 1;
}

/** The working time at which a step must end. A turn ends early enough for its work to be checked and proven. */
function deadlineOf(state: RunState, kind: Step['kind']): number {
  const { timeMs } = state.spec.goal.budget;
  // A person's edits are checked whatever is left, since that costs nothing.
  if (unrankedEdits(state) && !callsAgent({ kind } as Step)) return Number.POSITIVE_INFINITY;
  switch (STEPS[kind].deadline) {
    case 'budget':
      return timeMs;
    case 'early':
      return timeMs - Math.min(2 * checksMs(state), timeMs / 10);
    case 'grace':
      return state.agents.calls.length + state.subruns.children.length > 0 ? timeMs + CHECK_GRACE_MS : timeMs;
    case 'paused':
    case 'always-finishes':
      return Number.POSITIVE_INFINITY;
  }
}

/** The verifier's time does not count. */
export function agentMsUsed(state: RunState): number {
  return state.agents.calls
    .filter(({ role }) => role !== 'verify')
    .reduce((sum, { fromMs, toMs = state.time.workedMs }) => sum + toMs - fromMs, 0);
}

export function agentMsLeft(state: RunState): number {
  return (state.spec.goal.budget.agentMs ?? Number.POSITIVE_INFINITY) - agentMsUsed(state);
}

function agentTimeIsUp(state: RunState, step: Step): boolean {
  return (step.kind === 'turn' || step.kind === 'report') && agentMsLeft(state) <= 0;
}

/** How the run ends, if a budget forbids starting `step`. */
export function overBudget(state: RunState, step: Step): Ending | undefined {
  const { budget } = state.spec.goal;
  const { tokens, costUsd } = state.agents.usage;
  const ending = (which: Ending['budget'], reason: string): Ending => ({
    outcome: 'over-budget',
    budget: which,
    reason,
  });
  if (callsAgent(step) && state.agents.dailyCap)
    return { outcome: 'over-budget', cause: 'daily', reason: state.agents.dailyCap };
  if (callsAgent(step) && tokens !== null && tokens >= budget.tokens) {
    return ending('tokens', `The tokens ran out: ${formatCount(tokens)} used of ${formatCount(budget.tokens)}.`);
  }
  if (callsAgent(step) && costUsd !== null && budget.costUsd !== null && costUsd >= budget.costUsd) {
    return ending(
      'cost',
      `The cost budget ran out: ${formatCost(state.agents.usage)} spent of ${formatDollars(budget.costUsd)}.`,
    );
  }
  if (state.time.workedMs >= deadlineOf(state, step.kind)) {
    return ending('time', `The time budget of ${formatDuration(budget.timeMs)} ran out.`);
  }
  if (agentTimeIsUp(state, step))
    return ending('agent-time', `The agent’s time of ${formatDuration(budget.agentMs ?? 0)} ran out.`);
  if (step.kind === 'turn' && step.turn > budget.turns) {
    return ending('turns', `The turns ran out: ${count(turnsUsed(state), 'turn')} did not meet the goal.`);
  }
  return undefined;
}

/** Whether the current step must be ended now. */
export function mustAbort(state: RunState): boolean {
  const { usage } = state.agents;
  const { goal } = state.spec;
  const step = openStep(state);
  if (!step || !isAbortable(step)) return false;
  if (isHalted(state) || mustStop(state) || state.time.workedMs >= deadlineOf(state, step.kind)) return true;
  const overspent =
    state.agents.dailyCap !== undefined ||
    agentTimeIsUp(state, step) ||
    (usage.tokens ?? 0) > goal.budget.tokens ||
    (usage.costUsd ?? 0) > (goal.budget.costUsd ?? Number.POSITIVE_INFINITY);
  return (callsAgent(step) && overspent) || winnerKeptWaiting(state);
}
