// A loop's memory is a short text. pawl adds a line for each run, and drops the oldest of those lines. A person's lines
// are always kept.

import { isEditingRole } from '../../journal/agent.ts';
import { endingOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { formatList, oneLine } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import { dayOf } from '../daily-budget.ts';
import type { ItemRef } from '../item.ts';

export const MEMORY_CHARACTERS = 16_000;
const LINES_KEPT = 20;
const OWN_LINE = /^- \d{4}-\d\d-\d\d run (\w+): /;

export function addRunToMemory(memory: string, state: RunState): string {
  const lines = [...memory.split('\n').filter((line) => OWN_LINE.exec(line)?.[1] !== state.id), lineFor(state)];
  const surplus = lines.filter((line) => OWN_LINE.test(line)).slice(0, -LINES_KEPT);
  return lines
    .filter((line) => !surplus.includes(line))
    .join('\n')
    .replace(/^\n+/, '');
}

/**
 * `written` is a person's edit of `before`. Appends the lines of runs that ended during the edit, which are in `now`.
 */
export function withLinesSince(written: string, before: string, now: string): string {
  const added = splitMemory(now)
    .runs.split('\n')
    .filter((line) => !before.includes(line));
  return [written.trimEnd(), ...added].join('\n');
}

/** Splits a memory into a person's notes and pawl's lines about runs. pawl's lines quote items and agents. */
export function splitMemory(memory: string): { notes: string; runs: string } {
  const lines = (own: boolean): string =>
    memory
      .split('\n')
      .filter((line) => OWN_LINE.test(line) === own)
      .join('\n')
      .trim();
  return { notes: lines(false), runs: lines(true) };
}

function describeItems(items: readonly ItemRef[]): string {
  const [first] = items;
  if (first && items.length === 1) return `item ${first.id} "${oneLine(first.title, 80)}"`;
  const ids = items.map((item) => item.id);
  return `${count(items.length, 'item')} (${formatList(ids, 8)})`;
}

function lineFor(state: RunState): string {
  const { assignment } = state.spec;
  const { report, opinion, rejectionReason } = state.delivery;
  const ending = endingOf(state);
  const said = report
    ? (report.memory ?? report.text)
    : state.agents.calls.findLast(({ role }) => isEditingRole(role))?.summary;
  const parts = [
    `${oneLine(describeItems(assignment?.items ?? []), 160)} ended ${ending?.outcome}.`,
    !report && oneLine(ending?.reason ?? '', 160),
    opinion &&
      ending?.outcome !== 'stopped' &&
      `A person ${opinion} it${rejectionReason ? `: ${oneLine(rejectionReason, 160)}` : '.'}`,
    said && `The agent said: ${oneLine(said, 280)}`,
  ];
  return `- ${dayOf(state.time.updatedAt, assignment?.loop?.timezone)} run ${state.id}: ${parts.filter(Boolean).join(' ')}`;
}
