// What an edit to a test does, as far as its text shows. It settles the cases that running the tests cannot.

/**
 * - `cosmetic`: only layout and quotes differ.
 * - `extends`: all that was there still is, in order.
 * - `weakens`: it has fewer assertions or more suppressions, or is much shorter.
 */
export type EditKind = 'cosmetic' | 'extends' | 'weakens' | 'other';

const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[^\s;,]/g;
const ASSERTION = /assert|expect|\bshould\b|\bt\.(?:Error|Fatal|Fail)|\bsatisfies\b/gi;
const SUPPRESSION =
  /@ts-(?:nocheck|ignore|expect-error)|(?:eslint|biome)-(?:disable|ignore)|noqa|type: ?ignore|nolint|allow\(/g;

function tokensOf(text: string): string[] {
  const bare = text.replace(/\((\w+)\)(?=\s*=>)/g, '$1');
  return (bare.match(TOKEN) ?? []).map((token) => token.replace(/^'(.*)'$/, '"$1"'));
}

export function classifyEdit(before: string, after: string): EditKind {
  const was = tokensOf(before);
  const is = tokensOf(after);
  const gained = (pattern: RegExp): number =>
    (after.match(pattern)?.length ?? 0) - (before.match(pattern)?.length ?? 0);
  if (gained(SUPPRESSION) > 0 || gained(ASSERTION) < 0 || is.length < was.length / 2) return 'weakens';
  const kept = is.reduce((found, token) => found + Number(token === was[found]), 0);
  if (kept < was.length) return 'other';
  return is.length === was.length ? 'cosmetic' : 'extends';
}
