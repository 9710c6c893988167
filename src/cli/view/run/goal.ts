import { goalTitle } from '../../../core/goal/goal.ts';
import type { OutsideWork } from '../../../core/journal/outside-work.ts';
import { kindOf, onlyJudges } from '../../../core/journal/run-kind.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { formatMetric } from '../../../core/metrics/rule.ts';
import { isUnprotected } from '../../../core/protect/patterns.ts';
import { formatList, oneLine } from '../../../core/shared/text.ts';
import { count, formatCount, formatDollars, formatDuration } from '../../../core/shared/units.ts';
import { usesSubscription } from '../../../core/views/result.ts';
import type { Style } from '../../output.ts';
import { plainAll, row } from '../layout.ts';
import { viewOfKind } from './kinds.ts';

const ITEMS_SHOWN = 5;

/** A run's goal, checks, agents, scope and budget. It is shown before the run spends anything. */
export function headerLines(state: RunState, style: Style): string[] {
  const { goal, assignment, parent, isolation, accounts, outside } = state.spec;
  const line = (label: string, ...parts: (string | false | undefined)[]): string[] => {
    const given = plainAll(parts.filter((part): part is string => Boolean(part)));
    return given.length > 0 ? [row(style.dim(label), given.join('\n'))] : [];
  };
  const title =
    assignment || outside || state.spec.origin.fixes ? (goal.text.split('\n')[0] ?? '') : goalTitle(goal.text);
  if (state.spec.landing) return [row(style.bold(`pawl ${state.id}`), style.bold(oneLine(title, 200)))];
  const items = (assignment?.items ?? []).slice(0, ITEMS_SHOWN);
  const agentRows = viewOfKind(state).agentRows(state);
  const unmeteredNotes = new Set(Object.values(accounts).map(({ unmetered }) => unmetered));
  return [
    row(style.bold(`pawl ${state.id}`), style.bold(oneLine(title, 200))),
    ...line('part of', parent && `run ${parent.run}, as its ${parent.kind} ${parent.number}`),
    ...line('loop', assignment?.loop && `${assignment.loop.name}, at ${assignment.level}`),
    ...line('item', ...items.map((item) => oneLine(`${item.id}  ${item.title}`, 200))),
    ...line('change', outside && outsideText(outside)),
    ...line('from', kindOf(state.spec).usesRepository && baseText(state)),
    ...line(
      'checks',
      ...goal.checks.map(({ name }) => oneLine(name, 200)),
      ...goal.metrics.map(formatMetric),
      goal.holdouts.length > 0 && `and ${count(goal.holdouts.length, 'holdout')}`,
    ),
    ...line('protected', checkScriptsText(state)),
    ...agentRows.flatMap((agentRow) => line(...agentRow)),
    ...line('note', isolation?.unconfined && `Commands are not confined. ${isolation.unconfined}`),
    ...line('withheld', ...withheldLines(state)),
    ...line(
      'scope',
      goal.allow.length > 0 && `only ${globsText(goal.allow)}`,
      goal.deny.length > 0 && `not ${globsText(goal.deny)}`,
    ),
    ...line('budget', budgetText(state), ...unmeteredNotes),
    '',
  ];
}

/** A holdout's scripts are left out, because their names may tell too much. */
function checkScriptsText({ spec }: RunState): string | false {
  const { goal, origin, checkScripts } = spec;
  const scripts = checkScripts.scripts.filter((file) => !origin.hidden.includes(file) && !isUnprotected(goal, file));
  return scripts.length > 0 && `the tests, their settings and ${formatList([...new Set(scripts)], 10)}`;
}

function outsideText(outside: OutsideWork): string {
  if (outside.kind === 'conversation') return `your checkout, whenever ${outside.agent} stops`;
  return `${outside.name}, as ${outside.work.commit.slice(0, 8)}`;
}

function baseText(state: RunState): string {
  const { origin, assignment } = state.spec;
  const parts = [origin.base.slice(0, 8)];
  if (assignment?.branch && !state.delivery.pullRequestedFor) parts.push(`the tip of ${assignment.branch} on origin`);
  if (origin.fromRun) parts.push(`the work of run ${origin.fromRun}`);
  if (origin.fixes) parts.push(`with the change of ${origin.fixes.name}`);
  if (origin.uncommitted) parts.push('with your uncommitted work');
  if (origin.folder) parts.push(`in ${origin.folder}`);
  return parts.join(', ');
}

function globsText(globs: string[]): string {
  return globs.map((glob) => glob.replace(/^\//, '')).join(', ');
}

function withheldLines(state: RunState): string[] {
  const names = state.spec.isolation?.withheld ?? [];
  const remedy = state.spec.assignment?.loop ? 'the key env, for all but a forge’s' : '--env NAME';
  return names.length > 0 ? [names.join(', '), `an agent keeps its own login; to pass another on: ${remedy}`] : [];
}

function budgetText(state: RunState): string {
  const { goal } = state.spec;
  const { turns, timeMs, agentMs, tokens, files, lines } = goal.budget;
  const agentTime = agentMs === undefined ? '' : ` (${formatDuration(agentMs)} for the agent)`;
  const spend = [`${formatDuration(timeMs)}${agentTime}`, `${formatCount(tokens)} tokens`, dollarCapText(state)];
  if (onlyJudges(state.spec)) {
    const own = state.spec.outside?.kind === 'conversation' ? [count(turns, 'turn'), spend[0]] : [spend[0]];
    return [...own, ...(goal.verifier ? [`${spend[1]} and ${spend[2]} for the verifier`] : [])].join(', ');
  }
  if (!kindOf(state.spec).editsCode) return spend.join(', ');
  let turnsText = count(turns, 'turn');
  if (goal.plan) turnsText += ' a feature';
  else if (goal.fanout) turnsText += ' a candidate';
  return [turnsText, ...spend, count(files, 'file'), `${formatCount(lines)} lines`].join(', ');
}

function dollarCapText(state: RunState): string {
  const { costUsd } = state.spec.goal.budget;
  if (costUsd === null) return 'no dollar cap (a subscription pays)';
  return `${formatDollars(costUsd)}${usesSubscription(state) ? ' (API equivalent)' : ''}`;
}
