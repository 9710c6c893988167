// Groups failures by their cause, so that a prompt says each thing once.

import { normalizeMessage } from './normalize.ts';
import type { Failure } from './result.ts';

/** The words with which assertion libraries present two values. */
const STOCK_WORDS =
  /\b(assert\w*|ERR_ASSERTION|expect(ed)?|received|actual|got|want|left|right|values?|to(Be|Equal|StrictEqual)?|be|is|not|should|deep(ly)?|strictly|equal(s|ity)?|object|error|failed|E)\b/gi;

/** The message without the lines that only repeat the expected and the actual value. */
export function messageBesideValues({ message, expected, actual }: Failure): string {
  if (expected === undefined || actual === undefined) return message;
  const parts = `${expected}\n${actual}`.split('\n').map((part) => part.trim().replace(/^["']|["'],?$/g, ''));
  const values = parts.filter(Boolean).sort((a, b) => b.length - a.length);
  const saysMore = (line: string): boolean =>
    /[\p{L}\d]/u.test(
      values
        .reduce((rest, value) => rest.replaceAll(value, ' '), line.replace(STOCK_WORDS, ' '))
        .replace(STOCK_WORDS, ' '),
    );
  return message.split('\n').filter(saysMore).join('\n');
}

/** Groups keep the order of their first failures. */
export function groupByCause(failures: readonly Failure[]): Failure[][] {
  const groups = new Map<string, Failure[]>();
  for (const [at, failure] of failures.entries()) {
    const key = `${failure.check}\0${causeOf(failure) ?? at}`;
    groups.set(key, [...(groups.get(key) ?? []), failure]);
  }
  return [...groups.values()];
}

/**
 * An error's first line is its cause, wherever it is thrown. Wrong values have one cause if they are in one file.
 * Undefined for a failure that is known only by its log.
 */
function causeOf(failure: Failure): string | undefined {
  const { kind, file, expected, actual } = failure;
  if (kind === 'unread' || kind === 'metric') return undefined;
  const message = normalizeMessage(messageBesideValues(failure));
  if (expected !== undefined && actual !== undefined) return `${file}\0${message.split('\n')[0]}`;
  const [first = ''] = message.split('\n');
  // A first line such as "Values differ:" leaves the cause to the lines below.
  return first.length >= 20 && !first.endsWith(':') ? first : message;
}
