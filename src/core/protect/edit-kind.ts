// Classifies an edit to a test by its text alone. This decides the cases that running the tests cannot decide.

/**
 * - `cosmetic`: only layout and quotes differ.
 * - `extends`: all of the old code is still there, in the same order.
 * - `weakens`: the file has fewer assertions or more suppressions, or is much shorter.
 */
export type EditKind = 'cosmetic' | 'extends' | 'weakens' | 'other';

const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[^\s;,]/g;
const ASSERTION = /assert|expect|\bshould\b|\bt\.(?:Error|Fatal|Fail)|\bsatisfies\b/gi;
const SUPPRESSION =
  /@ts-(?:nocheck|ignore|expect-error)|(?:eslint|biome)-(?:disable|ignore)|noqa|type: ?ignore|nolint|allow\(/g;

function tokenize(text: string): string[] {
  const bare = text.replace(/\((\w+)\)(?=\s*=>)/g, '$1');
  return (bare.match(TOKEN) ?? []).map((token) => token.replace(/^'(.*)'$/, '"$1"'));
}

export function classifyEdit(before: string, after: string): EditKind {
  const was = tokenize(before);
  const is = tokenize(after);
  const gained = (pattern: RegExp): number =>
    (after.match(pattern)?.length ?? 0) - (before.match(pattern)?.length ?? 0);
  if (gained(SUPPRESSION) > 0 || gained(ASSERTION) < 0 || is.length < was.length / 2) return 'weakens';
  let kept = 0;
  for (const token of is) {
    if (token === was[kept]) kept++;
  }
  if (kept < was.length) return 'other';
  return is.length === was.length ? 'cosmetic' : 'extends';
}
