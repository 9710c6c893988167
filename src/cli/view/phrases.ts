// Phrases that several views share.

import { testId } from '../../core/checks/findings.ts';
import type { Failure } from '../../core/checks/result.ts';
import { EXIT_CODES } from '../../core/journal/ending.ts';
import { kindOf } from '../../core/journal/run-kind.ts';
import type { RunState } from '../../core/journal/state.ts';
import { turnsUsed } from '../../core/limits/budget.ts';
import type { ItemRef } from '../../core/loops/item.ts';
import { count, oneLine, plain } from '../../core/shared/text.ts';
import { formatCost, formatCount, formatDollars, formatDuration } from '../../core/shared/units.ts';
import type { RunResult } from '../../core/views/result.ts';
import type { Style } from '../output.ts';
import { row } from './layout.ts';

export function agentName(spec: string): string {
  return spec.startsWith('cmd:') ? 'the agent' : oneLine(spec, 40);
}

export function statusOf({ outcome, state }: RunResult, style: Style): string {
  if (outcome === null) return state === 'interrupted' ? style.yellow(state) : style.cyan(state);
  if (EXIT_CODES[outcome] === 0) return style.green(outcome);
  return outcome === 'needs-human' || outcome === 'stopped' ? style.yellow(outcome) : style.red(outcome);
}

export function itemsText(items: readonly ItemRef[]): string {
  return items.length === 1 ? oneLine(items[0]?.title ?? '', 200) : count(items.length, 'item');
}

export function spendText(usage: RunResult['usage']): string {
  const { costUsd, tokens, apiEquivalent } = usage;
  if (costUsd !== null) return `${formatCost(usage)}${apiEquivalent ? ' eq.' : ''}`;
  return tokens === null ? '-' : `${formatCount(tokens)} tok`;
}

export function subscribed(state: RunState): boolean {
  return Object.values(state.spec.accounts).some(({ payer }) => payer === 'subscription');
}

/** What is used of each budget. Spend that nobody reported is left out, and never shown as nothing. */
export function spendAgainstBudget(state: RunState): string[] {
  const { usage } = state.agents;
  const { workedMs } = state.time;
  const {
    goal: { budget },
  } = state.spec;
  const cap = budget.costUsd === null ? '' : ` of ${formatDollars(budget.costUsd)}`;
  return [
    `${formatDuration(workedMs)} of ${formatDuration(budget.timeMs)}`,
    usage.tokens !== null && `${formatCount(usage.tokens)} of ${formatCount(budget.tokens)} tokens`,
    usage.costUsd !== null && `${formatCost(usage)}${cap}${subscribed(state) ? ' (API equivalent)' : ''}`,
  ].filter((part) => part !== false);
}

export function usedLine(state: RunState, turns = turnsUsed(state)): string {
  const unknown =
    state.agents.calls.length > 0 && state.agents.usage.tokens === null && state.agents.usage.costUsd === null;
  return [
    ...(!kindOf(state.spec).editsCode
      ? []
      : [
          state.spec.goal.plan || state.spec.goal.fanout
            ? count(turns, 'turn')
            : `${turns} of ${count(state.spec.goal.budget.turns, 'turn')}`,
        ]),
    ...spendAgainstBudget(state),
    ...(unknown ? ['no spend reported'] : []),
  ].join(', ');
}

export function failureLines(failures: readonly Failure[], total: number, most: number, style: Style): string[] {
  const lines = failures.slice(0, most).map((failure) => row('', `${style.red('✗')} ${failureText(failure, style)}`));
  return total > lines.length ? [...lines, row('', style.dim(`and ${total - lines.length} more`))] : lines;
}

function failureText(
  { check, kind, test, group, criteria, file, line, expected, actual, message }: Failure,
  style: Style,
): string {
  const name = test
    ? testId({ name: test, group: group === file ? undefined : group })
    : !file && kind !== 'metric' && kind !== 'holdout' && check;
  const compared = kind !== 'metric' && expected !== undefined && actual !== undefined;
  return [
    criteria && `[${oneLine(criteria.join(', '), 60)}]`,
    name && oneLine(name, 100),
    file && style.dim(oneLine(line === undefined ? file : `${file}:${line}`, 120)),
    compared
      ? `expected ${oneLine(expected, 50)}, got ${oneLine(actual, 50)}`
      : oneLine(message, kind === 'unread' ? 300 : 140),
  ]
    .filter(Boolean)
    .join('  ');
}

export function paintedPatch(patch: string, style: Style): string[] {
  const paints: Record<string, (line: string) => string> = { '+': style.green, '-': style.red, '@': style.cyan };
  return plain(patch)
    .trimEnd()
    .split('\n')
    .map((line) =>
      /^(diff |index |--- |\+\+\+ |new file|deleted file)/.test(line)
        ? style.bold(line)
        : (paints[line.charAt(0)] ?? String)(line),
    );
}
