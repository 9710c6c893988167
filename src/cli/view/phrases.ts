// Phrases that several views share.

import { testId } from '../../core/checks/findings.ts';
import type { Failure } from '../../core/checks/result.ts';
import { EXIT_CODES } from '../../core/journal/ending.ts';
import { kindOf } from '../../core/journal/run-kind.ts';
import type { RunState } from '../../core/journal/state.ts';
import { turnsUsed } from '../../core/limits/budget.ts';
import type { ItemRef } from '../../core/loops/item.ts';
import { oneLine, stripControlCharacters } from '../../core/shared/text.ts';
import { count, formatCost, formatCount, formatDollars, formatDuration } from '../../core/shared/units.ts';
import type { RunResult } from '../../core/views/result.ts';
import { usesSubscription } from '../../core/views/result.ts';
import type { Style } from '../output.ts';
import { row } from './layout.ts';

/** A command to suggest to the user, and what the command is for. */
export type NextCommand = readonly [command: string, why: string];

export function agentName(spec: string): string {
  return spec.startsWith('cmd:') ? 'the agent' : oneLine(spec, 40);
}

export function colouredStatus({ outcome, state }: RunResult, style: Style): string {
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

/** How much of each budget is used. An amount that no agent reported is left out, and is never shown as zero. */
export function spendAgainstBudget(state: RunState): string[] {
  const { usage } = state.agents;
  const { workedMs } = state.time;
  const { budget } = state.spec.goal;
  const cap = budget.costUsd === null ? '' : ` of ${formatDollars(budget.costUsd)}`;
  return [
    `${formatDuration(workedMs)} of ${formatDuration(budget.timeMs)}`,
    usage.tokens !== null && `${formatCount(usage.tokens)} of ${formatCount(budget.tokens)} tokens`,
    usage.costUsd !== null && `${formatCost(usage)}${cap}${usesSubscription(state) ? ' (API equivalent)' : ''}`,
  ].filter((part) => part !== false);
}

export function usageSummary(state: RunState, turns = turnsUsed(state)): string {
  const { goal } = state.spec;
  const { calls, usage } = state.agents;
  const parts: string[] = [];
  if (kindOf(state.spec).editsCode || state.spec.outside?.kind === 'conversation') {
    // With a plan or a fan-out, the limit on turns applies to each subrun, so the total has no limit to show.
    parts.push(goal.plan || goal.fanout ? count(turns, 'turn') : `${turns} of ${count(goal.budget.turns, 'turn')}`);
  }
  parts.push(...spendAgainstBudget(state));
  if (calls.length > 0 && usage.tokens === null && usage.costUsd === null) parts.push('no spend reported');
  return parts.join(', ');
}

export function failureLines(failures: readonly Failure[], total: number, most: number, style: Style): string[] {
  const lines = failures.slice(0, most).map((failure) => row('', `${style.red('✗')} ${failureText(failure, style)}`));
  return total > lines.length ? [...lines, row('', style.dim(`and ${total - lines.length} more`))] : lines;
}

function failureText(failure: Failure, style: Style): string {
  const { criteria, file, line } = failure;
  const name = failureName(failure);
  const parts = [
    criteria && `[${oneLine(criteria.join(', '), 60)}]`,
    name && oneLine(name, 100),
    file && style.dim(oneLine(line === undefined ? file : `${file}:${line}`, 120)),
    failureMessage(failure),
  ];
  return parts.filter(Boolean).join('  ');
}

/** The name of the test, or else of the check. Undefined when the file or the message already identifies the failure. */
function failureName({ check, kind, test, group, file }: Failure): string | undefined {
  if (test) return testId({ name: test, group: group === file ? undefined : group });
  return file || kind === 'metric' || kind === 'holdout' ? undefined : check;
}

function failureMessage({ kind, expected, actual, message }: Failure): string {
  if (kind !== 'metric' && expected !== undefined && actual !== undefined) {
    return `expected ${oneLine(expected, 50)}, got ${oneLine(actual, 50)}`;
  }
  return oneLine(message, kind === 'unread' ? 300 : 140);
}

export function colouredPatchLines(patch: string, style: Style): string[] {
  const colours: Record<string, (line: string) => string> = { '+': style.green, '-': style.red, '@': style.cyan };
  const lines = stripControlCharacters(patch).trimEnd().split('\n');
  return lines.map((line) => {
    const isFileHeader = /^(diff |index |--- |\+\+\+ |new file|deleted file)/.test(line);
    const paint = isFileHeader ? style.bold : colours[line.charAt(0)];
    return paint ? paint(line) : line;
  });
}
