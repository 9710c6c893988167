import type { Role } from '../journal/agent.ts';
import type { Ending, Step } from '../journal/events.ts';
import { lastTurnCall, type RunState } from '../journal/state.ts';
import { winnerKeptWaiting } from '../run/subruns/waiting.ts';
import { count } from '../shared/text.ts';
import { formatCost, formatCount, formatDollars, formatDuration } from '../shared/units.ts';

/** Checks that are judging paid work may finish this long after the time is up. */
export const CHECK_GRACE_MS = 5000;

/** How long the checks took at the start. */
export function checksMs(state: RunState): number {
  return (state.baseline ?? []).reduce((sum, { ms }) => sum + ms, 0);
}

/** The turns used up. A call that a limit, a login, a stop or a crash broke off is made again under its number. */
export function turnsUsed(state: RunState): number {
  const call = lastTurnCall(state);
  if (!call) return 0;
  const kind = call.end?.kind;
  return kind === 'done' || kind === 'cut' || kind === 'other' ? call.turn : call.turn - 1;
}

/** The working time at which a step must end. A turn ends early enough for its work to be checked and proven. */
function deadlineOf(state: RunState, kind: Step['kind']): number {
  const { timeMs } = state.goal.budget;
  switch (kind) {
    case 'turn':
      return timeMs - Math.min(2 * checksMs(state), timeMs / 10);
    case 'check':
    case 'holdouts':
    case 'try-new-tests':
    case 'recheck':
    case 'scan':
      return state.calls.length + state.children.length > 0 ? timeMs + CHECK_GRACE_MS : timeMs;
    case 'prepare':
    case 'verify':
    case 'report':
    case 'plan':
    case 'judge':
    case 'tune':
    case 'trials':
    case 'feature':
    case 'candidates':
      return timeMs;
    default:
      return Number.POSITIVE_INFINITY;
  }
}

/** What is left of the time for agents, apart from the verifier. */
export function agentMsLeft({ goal, calls, workedMs }: RunState): number {
  const used = calls
    .filter(({ role }) => role !== 'verify')
    .reduce((sum, { fromMs, toMs = workedMs }) => sum + toMs - fromMs, 0);
  return (goal.budget.agentMs ?? Number.POSITIVE_INFINITY) - used;
}

function agentTimeIsUp(state: RunState, step: Step): boolean {
  return (step.kind === 'turn' || step.kind === 'report') && agentMsLeft(state) <= 0;
}

const ROLE_STEPS = ['verify', 'report', 'plan', 'judge', 'tune'] as const;

/** The role that a step calls. */
export function roleOf(step: Step): Role | undefined {
  return step.kind === 'turn' ? step.role : ROLE_STEPS.find((role) => role === step.kind);
}

/** Whether a step spends, by a call of its own or through children. */
export function callsAgent(step: Step | undefined): boolean {
  return step !== undefined && (roleOf(step) !== undefined || ['feature', 'candidates', 'trials'].includes(step.kind));
}

/** The ending that forbids starting `step`, if a budget does. */
export function overBudget(state: RunState, step: Step): Ending | undefined {
  const { budget } = state.goal;
  const { tokens, costUsd } = state.usage;
  const ending = (which: Ending['budget'], reason: string): Ending => ({
    outcome: 'over-budget',
    budget: which,
    reason,
  });
  if (callsAgent(step) && state.capped) return { outcome: 'over-budget', cause: 'daily', reason: state.capped };
  if (callsAgent(step) && tokens !== null && tokens >= budget.tokens) {
    return ending('tokens', `The tokens ran out: ${formatCount(tokens)} used of ${formatCount(budget.tokens)}.`);
  }
  if (callsAgent(step) && costUsd !== null && budget.costUsd !== null && costUsd >= budget.costUsd) {
    return ending(
      'cost',
      `The cost budget ran out: ${formatCost(state.usage)} spent of ${formatDollars(budget.costUsd)}.`,
    );
  }
  if (state.workedMs >= deadlineOf(state, step.kind)) {
    return ending('time', `The time budget of ${formatDuration(budget.timeMs)} ran out.`);
  }
  if (agentTimeIsUp(state, step))
    return ending('agent-time', `The agent’s time of ${formatDuration(budget.agentMs ?? 0)} ran out.`);
  if (step.kind === 'turn' && step.turn > budget.turns) {
    return ending('turns', `The turns ran out: ${count(turnsUsed(state), 'turn')} did not meet the goal.`);
  }
  return undefined;
}

/** Steps that save work or act outside are always left to finish. */
export function isAbortable({ kind }: Step): boolean {
  return !['checkpoint', 'rewind', 'adopt', 'act', 'deliver'].includes(kind);
}

/** Whether the step in hand must be ended now. */
export function mustAbort(state: RunState): boolean {
  const { step, usage, goal } = state;
  if (!step || !isAbortable(step)) return false;
  if (state.halted || state.stopReason !== undefined || state.workedMs >= deadlineOf(state, step.kind)) return true;
  const overspent =
    state.capped !== undefined ||
    agentTimeIsUp(state, step) ||
    (usage.tokens ?? 0) > goal.budget.tokens ||
    (usage.costUsd ?? 0) > (goal.budget.costUsd ?? Number.POSITIVE_INFINITY);
  return (callsAgent(step) && overspent) || winnerKeptWaiting(state);
}

/** Waits for a rate limit or a person are not working time. */
export function isWaiting(step: Step | undefined): boolean {
  return step?.kind === 'wait' || step?.kind === 'confirm';
}
