// The commands that the terminal suggests below a run's result.

import type { Ending } from '../../../core/journal/ending.ts';
import { bestOf, endingOf, isHeldByPerson, isQueued, pushedAction } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { formatCount, formatDuration } from '../../../core/shared/units.ts';
import type { RunResult } from '../../../core/views/result.ts';
import { awaitingApproval } from '../../../core/views/result.ts';
import type { NextCommand } from '../phrases.ts';
import { viewOfKind } from './kinds.ts';

export function nextCommands(state: RunState, result: RunResult): NextCommand[] {
  const { id, outcome } = result;
  const hasChange = bestOf(state).changes.length > 0 || awaitingApproval(state);
  const diff: NextCommand[] = hasChange ? [[`pawl diff ${id}`, 'read the change']] : [];
  const logs: NextCommand = [`pawl logs ${id}`, 'read what the agent and the checks printed'];
  if (state.spec.parent)
    return [...diff, logs, [`pawl show ${state.spec.parent.run}`, 'see the run that it is part of']];
  if (isHeldByPerson(state)) return [[`pawl resume ${id}`, 'hand it back, and have your work checked']];
  const special = viewOfKind(state).nextCommands?.(state, result) ?? loopCommands(state, diff, logs);
  if (special) return special;
  if (outcome === 'met') return [...diff, ...commandsForMetWork(result)];
  if (outcome === 'already-met')
    return [['pawl goal "…" --check "…"', 'with a check that fails until the work is done, or with a --verifier']];
  if (isQueued(state) && !result.reason && !result.fleet)
    return [
      [`pawl resume ${id}`, 'start it'],
      [`pawl stop ${id}`, 'drop it'],
    ];
  if (outcome === null && result.state !== 'interrupted')
    return [
      [`pawl watch ${id}`, 'watch it'],
      [`pawl wait ${id}`, 'wait for its result'],
      [`pawl stop ${id}`, 'stop it and keep its work'],
    ];
  if (result.approval) {
    const isAboutPlan = result.approval.doubts.some(({ kind }) => kind === 'plan');
    const reading: NextCommand[] = isAboutPlan ? [[`pawl plan ${id}`, 'read the plan']] : diff;
    return [
      ...reading,
      [`pawl approve ${id}`, 'accept it'],
      [`pawl reject ${id}`, 'turn it down'],
      [`pawl resume ${id} --note "…"`, 'send it back with a note'],
    ];
  }
  return [resumeCommand(state, endingOf(state)), ...diff, ...lastTurnDiff(state, result), logs];
}

function commandsForMetWork({ id, landed, pullRequest }: RunResult): NextCommand[] {
  const ways: NextCommand[] = [
    [`pawl land ${id}`, 'commit it to your branch'],
    [`pawl pr ${id}`, 'or open a pull request'],
    [`pawl apply ${id}`, 'or bring it into your checkout, unstaged'],
  ];
  return [
    [`pawl show ${id}`, 'see the proof'],
    [`pawl revise ${id} "…"`, 'ask for more'],
    ...(landed || pullRequest ? [] : ways),
  ];
}

/** Points to the last turn's work, when that work is not the best checkpoint. */
function lastTurnDiff(state: RunState, { id, approval }: RunResult): NextCommand[] {
  const last = state.work.checkpoints.findLast(
    ({ cause, changes, by }) => cause === 'turn' && !by && changes.length > 0,
  );
  if (!last || last.tree === bestOf(state).tree || approval) return [];
  return [[`pawl diff ${id} --turn ${last.turn}`, 'read the last turn’s work, which is not on the branch']];
}

/** Commands for the endings that a loop handles differently from a typed goal. Undefined for all other runs. */
function loopCommands(state: RunState, diff: NextCommand[], logs: NextCommand): NextCommand[] | undefined {
  const { id } = state;
  const { assignment } = state.spec;
  const ending = endingOf(state);
  if (!assignment?.loop || !ending) return undefined;
  const loop: NextCommand = [`pawl loops ${assignment.loop.name}`, 'see the loop’s status'];
  if (ending.cause === 'shutdown') return [[`pawl fire ${assignment.loop.name}`, 'go on with it; so does pawl serve']];
  if (ending.cause || ending.outcome === 'already-met') return [...diff, logs, loop];
  if (ending.outcome !== 'met' && ending.outcome !== 'reported') return undefined;
  const delivered = pushedAction(state);
  const approveOrReject: NextCommand[] = [
    [`pawl approve ${id}`, 'count it as good in the loop’s record; nothing is performed'],
    [`pawl reject ${id} --reason "…"`, 'count it as bad, and tell the next run why'],
  ];
  const apply: NextCommand[] =
    diff.length > 0 && !delivered ? [[`pawl apply ${id}`, 'bring it into your checkout']] : [];
  return [...diff, ...apply, ...(state.delivery.opinion ? [loop] : approveOrReject)];
}

function resumeCommand(state: RunState, ending: Ending | undefined): NextCommand {
  const resume = `pawl resume ${state.id}`;
  const { turns, timeMs, tokens, costUsd } = state.spec.goal.budget;
  const doubledBudgetFlags = {
    turns: `--max-turns ${turns * 2}`,
    time: `--max-time ${formatDuration(Math.max(timeMs, state.time.workedMs) * 2)}`,
    'agent-time': `--max-agent-time ${formatDuration((state.spec.goal.budget.agentMs ?? 0) * 2)}`,
    tokens: `--max-tokens ${formatCount(Math.max(tokens, state.agents.usage.tokens ?? 0) * 2)}`,
    cost: `--max-cost ${Math.ceil(Math.max(costUsd ?? 0, state.agents.usage.costUsd ?? 0) * 2)}`,
  };
  if (ending?.budget) return [`${resume} ${doubledBudgetFlags[ending.budget]}`, 'go on with a larger budget'];
  if (ending?.outcome === 'check-broken')
    return [resume, 'try again once the cause is fixed, or start over with another --check or --setup'];
  if (ending?.outcome === 'agent-failed' || (ending?.outcome === 'needs-human' && state.agents.rateLimit))
    return [resume, 'go on once the agent can work again'];
  if (ending?.outcome === 'needs-human') return [`${resume} --note "…"`, 'answer, and go on'];
  if (ending?.outcome === 'stalled') return [`${resume} --note "…"`, 'go on with a hint'];
  return [resume, 'go on where it left off'];
}
