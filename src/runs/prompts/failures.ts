import { testId } from '../../core/checks/findings.ts';
import type { Failure } from '../../core/checks/result.ts';
import { codeBlock } from '../../core/shared/markdown.ts';
import { clip } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';

const MOST_FAILURES = 25;
const MOST_CHARACTERS = 9000;

/** Failures as data, within a small and fixed size. Each check's first failure is always among them. */
export function failureList(failures: readonly Failure[], total: number): string {
  const isFirst = (failure: Failure): boolean => failures.find(({ check }) => check === failure.check) === failure;
  const entries: string[] = [];
  let size = 0;
  for (const failure of [...failures.filter(isFirst), ...failures.filter((other) => !isFirst(other))]) {
    const entry = entryOf(failure);
    if (entries.length > 0 && (entries.length >= MOST_FAILURES || size + entry.length > MOST_CHARACTERS)) break;
    entries.push(entry);
    size += entry.length;
  }
  const more = total > entries.length ? `\n\n${count(total - entries.length, 'more failure')} did not fit here.` : '';
  return codeBlock(entries.join('\n'), 'yaml') + more;
}

function entryOf({ check, test, group, criteria, file, line, expected, actual, message }: Failure): string {
  const name = test && testId({ name: test, group: group === file ? undefined : group });
  const fields = {
    check: clip(check, 200),
    test: name,
    criterion: criteria?.join(', '),
    file,
    line,
    expected,
    actual,
    message,
  };
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) =>
      String(value).includes('\n') ? `${key}: |\n${String(value).replace(/^/gm, '    ')}` : `${key}: ${value}`,
    );
  return `- ${lines.join('\n  ')}`;
}
