import { groupByCause, messageBesideValues } from '../../core/checks/failure-groups.ts';
import { testId } from '../../core/checks/findings.ts';
import type { Failure } from '../../core/checks/result.ts';
import { codeBlock } from '../../core/shared/markdown.ts';
import { clip, oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';

const MOST_GROUPS = 25;
const MOST_CHARACTERS = 9000;
/** Of the failures with one cause, the first is shown whole, and so many more get a line. */
const MOST_ALIKE = 8;

/** Failures as data, within a small and fixed size. Each check's first failure is always among them. */
export function failureList(failures: readonly Failure[], total: number): string {
  const groups = groupByCause(failures).map((group) => ({
    check: group[0]?.check ?? '',
    size: group.length,
    text: entryOf(group),
  }));
  const isFirst = (group: (typeof groups)[number]): boolean =>
    groups.find(({ check }) => check === group.check) === group;
  const shown: typeof groups = [];
  let characters = 0;
  for (const group of [...groups.filter(isFirst), ...groups.filter((other) => !isFirst(other))]) {
    if (shown.length > 0 && (shown.length >= MOST_GROUPS || characters + group.text.length > MOST_CHARACTERS)) break;
    shown.push(group);
    characters += group.text.length;
  }
  const byCheck = [...new Set(shown.map(({ check }) => check))].flatMap((name) => [
    `# check: ${oneLine(name, 200)}`,
    ...shown.filter(({ check }) => check === name).map(({ text }) => text),
  ]);
  const left = shown.reduce((rest, { size }) => rest - size, total);
  return (
    codeBlock(byCheck.join('\n'), 'yaml') + (left > 0 ? `\n\n${count(left, 'more failure')} did not fit here.` : '')
  );
}

function entryOf([first, ...alike]: readonly Failure[]): string {
  const failure = first as Failure;
  const { kind, criteria, file, line, expected, actual, message } = failure;
  const values =
    kind === 'metric' ? { message } : { expected, actual, message: messageBesideValues(failure) || undefined };
  const fields = { test: nameOf(failure), criterion: criteria?.join(', '), file, line, ...values };
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) =>
      String(value).includes('\n') ? `${key}: |\n${String(value).replace(/^/gm, '    ')}` : `${key}: ${value}`,
    );
  if (alike.length > 0) lines.push(`${alike.length} more like it:`, ...alike.slice(0, MOST_ALIKE).map(shortEntryOf));
  return `- ${lines.join('\n  ')}`;
}

function shortEntryOf(failure: Failure): string {
  const { criteria, file, line, expected, actual } = failure;
  const name = nameOf(failure);
  const place = file && (line === undefined ? file : `${file}:${line}`);
  const hasValues = expected !== undefined && actual !== undefined;
  const values = hasValues && `expected ${oneLine(expected, 80)}, got ${oneLine(actual, 80)}`;
  return `  - ${[name && oneLine(name, 200), criteria?.join(', '), place && clip(place, 200), values].filter(Boolean).join('; ')}`;
}

function nameOf({ test, group, file }: Failure): string | undefined {
  return test && testId({ name: test, group: group === file ? undefined : group });
}
