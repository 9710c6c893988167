import type { FailureDetails } from './collector.ts';

export type ComparedValues = Pick<FailureDetails, 'expected' | 'actual'>;

const EXPECTED = /^(?:expected|want(?:ed)?)(?: (?:value|length|substring|pattern))? {0,9}: {0,9}(.+)$/i;
const ACTUAL = /^(?:actual|received|got|have)(?: (?:value|length|string|message|array))? {0,9}: {0,9}(.+)$/i;

/** The heading of a diff, and the sign that marks the expected side under it. */
const DIFFS: readonly (readonly [RegExp, string])[] = [
  [/^- Expected\b/, '-'],
  [/^\+ actual - expected/, '-'],
  [/^\+ expected - actual/, '+'],
  // AVA
  [/^Difference(?: \(- actual, \+ expected\))?:$/, '+'],
  // PHPUnit
  [/^@@ @@$/, '-'],
];

/** The ways in which assertion libraries, and Go programmers, put both values in one line. */
const SENTENCES: readonly RegExp[] = [
  /\bexpected: ?<(?<expected>.{0,300}?)> but was: ?<(?<actual>.{0,300})>/,
  /\bexpected \[(?<expected>.{0,300}?)\] but found \[(?<actual>.{0,300})\]/,
  /\bexpected (?<actual>.{1,300}?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.{1,300}?)(?: \/\/ .*)?$/,
  /^Expected (?<actual>.{1,300}?) to (?:be|equal) (?<expected>.{1,300})\.$/,
  /^Failed asserting that (?<actual>.{1,300}?) (?:is identical to|matches expected|is(?= true| false| null)) (?<expected>.{1,300})\.$/,
  /^(?:AssertionError: )?assert (?<actual>.{1,300}?) (?:==|is) (?!not )(?<expected>.+)$/,
  /^(?<actual>.{1,300}?) !== (?<expected>.+)$/,
  /^AssertionError: (?:\w+ differ: )?(?<actual>.{1,300}?) != (?<expected>.+)$/,
  /(?:\bgot:?| =) (?<actual>.{1,300}?)[,;]? (?:but )?(?:want(?:ed)?|expected):? (?<expected>.+)$/i,
  /\b(?:expected|want(?:ed)?):? (?<expected>.{1,300}?)[,;]? (?:but )?(?:got|received):? (?<actual>.+)$/i,
];

/** The expected and the actual value in a failure's text, where it gives both. */
export function findComparedValues(lines: readonly string[]): ComparedValues {
  return fromLabels(lines) ?? fromDiff(lines) ?? fromSentence(lines) ?? {};
}

function fromLabels(lines: readonly string[]): ComparedValues | undefined {
  const labelled = (label: RegExp): string | undefined =>
    lines.map((line) => label.exec(line.trim())?.[1]).find((value) => value !== undefined);
  const expected = labelled(EXPECTED);
  const actual = labelled(ACTUAL);
  return expected !== undefined && actual !== undefined ? { expected, actual } : undefined;
}

function fromDiff(lines: readonly string[]): ComparedValues | undefined {
  for (const [heading, sign] of DIFFS) {
    const start = lines.findIndex((line) => heading.test(line.trim()));
    if (start === -1) continue;
    const margin = lines[start]?.search(/\S/) ?? 0;
    // Mocha follows the assertion's own diff with another.
    const next = lines.findIndex((line, at) => at > start && DIFFS.some(([other]) => other.test(line.trim())));
    const rows = lines
      .slice(start + 1, next === -1 ? undefined : next)
      .map((line) => line.slice(margin))
      .filter((row) => row.trim() && !row.startsWith('+ Received'));
    const side = (mark: string): string =>
      rows
        .filter((row) => row[0] === mark || row[0] === ' ')
        .map((row) => row.slice(1).trim())
        .join(' ');
    return { expected: side(sign), actual: side(sign === '-' ? '+' : '-') };
  }
  return undefined;
}

function fromSentence(lines: readonly string[]): ComparedValues | undefined {
  for (const line of lines.slice(0, 8)) {
    const text = line.trim().slice(0, 700);
    const groups = SENTENCES.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
    if (groups) return { expected: groups.expected, actual: groups.actual };
  }
  return undefined;
}
