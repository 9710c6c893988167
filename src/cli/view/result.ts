import type { Ending } from '../../core/journal/ending.ts';
import {
  bestOf,
  endingOf,
  isHeldByPerson,
  isQueued,
  lastTurnCall,
  uncheckedWork,
} from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { offerOf } from '../../core/run/kinds/experiment/flow.ts';
import { count, listOf, plain } from '../../core/shared/text.ts';
import { formatCount, formatDuration } from '../../core/shared/units.ts';
import { awaitingApproval, type RunResult, rankedBlindly } from '../../core/views/result.ts';
import type { Style } from '../output.ts';
import { outcomeLines } from './actions.ts';
import { plainAll, row, table } from './layout.ts';
import { failureLines, statusOf, usedLine } from './phrases.ts';

const BLIND =
  'pawl could not read the check’s output, so it could hardly tell a better turn from a worse one. A --metric, or a report in $PAWL_REPORT, would let it.';

/** How a run stands, and what to type next. */
export function endingLines(state: RunState, result: RunResult, style: Style, failuresShown = 5): string[] {
  const best = bestOf(state);
  const failing = best.judgement?.failing ?? 0;
  const listed = (label: string, items: string[], what: string): string[] =>
    items.length > 0 ? [row(style.dim(label), `${what}${listOf(plainAll(items), 10)}`)] : [];
  const { outcome } = result;
  const status = style.bold(statusOf(result, style));
  return [
    row(status, plain(result.reason), Math.max(10, (result.outcome ?? result.state ?? '').length + 2)),
    ...(failing > 0 && lastTurnCall(state)
      ? [
          row(style.dim('failing'), count(failing, 'failure')),
          ...failureLines(result.failures, failing, failuresShown, style),
        ]
      : []),
    ...changeLines(state, result, style),
    ...outcomeLines(state, style),
    ...(result.pullRequest ? [row(style.dim('on GitHub'), pullLine(result.pullRequest))] : []),
    ...(state.delivery.opinion && !state.delivery.pull
      ? [row(style.dim('judged'), `A person ${state.delivery.opinion} it.`)]
      : []),
    ...(rankedBlindly(state) ? [row(style.dim('note'), BLIND)] : []),
    ...listed('protected', result.protectedEdits, 'edited: '),
    ...listed('undone', result.restored, 'edits to protected files: '),
    ...listed('undone', result.outOfScope, 'outside the scope: '),
    ...listed('set aside', outcome === 'met' ? [] : (result.features?.setAside ?? []), ''),
    ...listed('flaky', result.flaky, ''),
    row(style.dim('used'), usedLine(state, result.turns)),
    '',
    ...table(nextCommands(state, result).map(([command, why]) => [`  ${style.cyan(command)}`, style.dim(why)])),
  ];
}

function pullLine({ number, state, ci }: NonNullable<RunResult['pullRequest']>): string {
  return state
    ? `Pull request #${number} is ${state}, and CI on this commit is ${ci}.`
    : `It went to pull request #${number}, which pawl does not follow.`;
}

function changeLines(state: RunState, { outcome, branch }: RunResult, style: Style): string[] {
  const { changes, turn } = bestOf(state);
  const saved = uncheckedWork(state);
  const unchecked = saved && `turn ${saved.turn} is saved, but was not checked`;
  if (changes.length === 0) {
    const none = state.work.unsaved ? 'none saved yet' : 'none: no turn did better than the start';
    return lastTurnCall(state) ? [row(style.dim('change'), unchecked || none)] : [];
  }
  const sum = (part: 'added' | 'removed'): number => changes.reduce((total, change) => total + change[part], 0);
  const size = `${count(changes.length, 'file')}, ${style.green(`+${sum('added')}`)} ${style.red(`-${sum('removed')}`)}`;
  return [
    row(
      style.dim('change'),
      `${size}${outcome === 'met' || outcome === 'reported' ? '' : `, the best so far${turn > 0 ? ` (turn ${turn})` : ''}`}${outcome && branch ? `, on ${branch}` : ''}${unchecked ? `; ${unchecked}` : ''}`,
    ),
  ];
}

type Next = readonly [command: string, why: string];

function nextCommands(state: RunState, result: RunResult): Next[] {
  const { id, outcome } = result;
  const best = bestOf(state);
  const last = state.work.checkpoints.findLast(
    ({ cause, changes, by }) => cause === 'turn' && !by && changes.length > 0,
  );
  const diff: Next[] =
    best.changes.length > 0 || awaitingApproval(state) ? [[`pawl diff ${id}`, 'read the change']] : [];
  const other: Next[] =
    last && last.tree !== best.tree && !result.approval
      ? [[`pawl diff ${id} --turn ${last.turn}`, 'read the last turn’s work, which is not on the branch']]
      : [];
  const logs: Next = [`pawl logs ${id}`, 'read what the agent and the checks printed'];
  if (state.spec.parent)
    return [...diff, logs, [`pawl show ${state.spec.parent.run}`, 'see the run that it is part of']];
  if (isHeldByPerson(state)) return [[`pawl resume ${id}`, 'hand it back, and have your work checked']];
  if (offerOf(state) && !state.delivery.opinion)
    return [
      [`pawl apply ${id}`, 'make this change in your checkout'],
      [`pawl reject ${id}`, 'turn it down'],
    ];
  if (result.experiment && outcome === 'reported') return [[`pawl show ${id}`, 'see every trial']];
  const ofLoop = loopCommands(state, diff, logs);
  if (ofLoop) return ofLoop;
  if (outcome === 'met')
    return [...diff, [`pawl apply ${id}`, 'bring it into your checkout'], [`pawl show ${id}`, 'see the proof']];
  if (outcome === 'already-met')
    return [['pawl goal "…" --check "…"', 'with a check that fails until the work is done, or with a --verifier']];
  if (isQueued(state))
    return [
      [`pawl resume ${id}`, 'start it'],
      [`pawl stop ${id}`, 'drop it'],
    ];
  if (outcome === null && result.state !== 'interrupted')
    return [
      [`pawl logs ${id} -f`, 'watch it'],
      [`pawl stop ${id}`, 'stop it and keep its work'],
    ];
  if (result.approval) {
    const ofPlan = result.approval.doubts.some(({ kind }) => kind === 'plan');
    const reading: Next[] = ofPlan ? [[`pawl plan ${id}`, 'read the plan']] : diff;
    return [
      ...reading,
      [`pawl approve ${id}`, 'accept it'],
      [`pawl reject ${id}`, 'turn it down'],
      [`pawl resume ${id} --note "…"`, 'send it back with a note'],
    ];
  }
  return [resumption(state, endingOf(state)), ...diff, ...other, logs];
}

/** Where a loop's run is in a case that no goal's is. */
function loopCommands(state: RunState, diff: Next[], logs: Next): Next[] | undefined {
  const { id } = state;
  const { assignment } = state.spec;
  const ending = endingOf(state);
  if (!assignment?.loop || !ending) return undefined;
  const loop: Next = [`pawl loops ${assignment.loop.name}`, 'see how the loop stands'];
  if (ending.cause === 'shutdown') return [[`pawl fire ${assignment.loop.name}`, 'go on with it; so does pawl serve']];
  if (ending.cause || ending.outcome === 'already-met') return [...diff, logs, loop];
  if (ending.outcome !== 'met' && ending.outcome !== 'reported') return undefined;
  const delivered = state.delivery.actionPlan?.actions.some(({ status, commit }) => status === 'done' && commit);
  const judging: Next[] = [
    [`pawl approve ${id}`, 'count it as good in the loop’s record; nothing is performed'],
    [`pawl reject ${id} --reason "…"`, 'count it as bad, and tell the next run why'],
  ];
  const apply: Next[] = diff.length > 0 && !delivered ? [[`pawl apply ${id}`, 'bring it into your checkout']] : [];
  return [...diff, ...apply, ...(state.delivery.opinion ? [loop] : judging)];
}

function resumption(state: RunState, ending: Ending | undefined): Next {
  const resume = `pawl resume ${state.id}`;
  const { turns, timeMs, tokens, costUsd } = state.spec.goal.budget;
  const raised = {
    turns: `--max-turns ${turns * 2}`,
    time: `--max-time ${formatDuration(Math.max(timeMs, state.time.workedMs) * 2)}`,
    'agent-time': `--max-agent-time ${formatDuration((state.spec.goal.budget.agentMs ?? 0) * 2)}`,
    tokens: `--max-tokens ${formatCount(Math.max(tokens, state.agents.usage.tokens ?? 0) * 2)}`,
    cost: `--max-cost ${Math.ceil(Math.max(costUsd ?? 0, state.agents.usage.costUsd ?? 0) * 2)}`,
  };
  if (ending?.budget) return [`${resume} ${raised[ending.budget]}`, 'go on with a larger budget'];
  if (ending?.outcome === 'check-broken')
    return [resume, 'try again once it is installed, or start over with another --check or --setup'];
  if (ending?.outcome === 'agent-failed' || (ending?.outcome === 'needs-human' && state.agents.rateLimit))
    return [resume, 'go on once the agent can work again'];
  if (ending?.outcome === 'needs-human') return [`${resume} --note "…"`, 'answer, and go on'];
  return ending?.outcome === 'stalled'
    ? [`${resume} --note "…"`, 'go on with a hint']
    : [resume, 'go on where it left off'];
}
