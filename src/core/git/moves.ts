// Finds code that a patch only moves, so that a reviewer's attention goes to what has changed.

/** A shorter block is shown as it is. */
const LEAST_LINES = 6;
/** Lines such as `}` are everywhere, so only so many places are tried for each line. */
const PLACES_TRIED = 20;

interface PatchLine {
  text: string;
  file: number;
  /** Undefined for a header and for context. */
  side?: '+' | '-';
  /** What stands in its place. Empty for the later lines of a moved block. */
  shownAs?: string;
}

/**
 * Takes the parts of a patch, one for each file. Of a moved block, the first line stays on each side. The rest becomes
 * one line that starts with `~`, which no line of a file can do in a patch.
 */
export function collapseMoves(parts: readonly string[]): string[] {
  const files = parts.map(readLines);
  const lines = files.flat();
  const names = parts.map(nameInPatch);
  const removed = new Map<string, number[]>();
  for (const [at, line] of lines.entries()) {
    const places = line.side === '-' && codeOf(line) !== '' ? (removed.get(codeOf(line)) ?? []) : undefined;
    if (places && places.length < PLACES_TRIED) removed.set(codeOf(line), [...places, at]);
  }
  for (const [at, line] of lines.entries()) {
    if (line.side !== '+' || line.shownAs !== undefined) continue;
    const matches = (removed.get(codeOf(line)) ?? []).map((from) => ({ from, length: matchLength(lines, from, at) }));
    const [longest] = matches.sort((a, b) => b.length - a.length);
    if (!longest || longest.length < LEAST_LINES) continue;
    const { from, length } = longest;
    collapse(lines.slice(at, at + length), `moved here unchanged from ${names[(lines[from] as PatchLine).file]}`);
    collapse(lines.slice(from, from + length), `moved to ${names[line.file]}`);
  }
  return files.map((file) => file.map(({ text, shownAs }) => shownAs ?? text).join(''));
}

/** The path that a part of a patch ends up at. */
export function nameInPatch(part: string): string {
  return part.slice(0, part.indexOf('\n')).replace(/^.* "?b\/|"$/g, '');
}

function readLines(part: string, file: number): PatchLine[] {
  let isInHunk = false;
  return part.split(/(?<=\n)/).map((text) => {
    isInHunk = text.startsWith('@@') || (isInHunk && !text.startsWith('diff '));
    const [side] = text;
    return isInHunk && (side === '+' || side === '-') ? { text, file, side } : { text, file };
  });
}

function codeOf({ text }: PatchLine): string {
  return text.slice(1).trim();
}

/** Indentation has meaning in some languages, so all lines of a block must have moved sideways by the same amount. */
function matchLength(lines: readonly PatchLine[], from: number, to: number): number {
  const indent = ({ text }: PatchLine): number => text.slice(1).search(/\S/);
  const shift = indent(lines[to] as PatchLine) - indent(lines[from] as PatchLine);
  for (let length = 0; ; length++) {
    const before = lines[from + length];
    const after = lines[to + length];
    if (before?.side !== '-' || after?.side !== '+' || before.shownAs !== undefined) return length;
    if (codeOf(before) !== codeOf(after)) return length;
    if (codeOf(after) !== '' && indent(after) - indent(before) !== shift) return length;
  }
}

function collapse(block: readonly PatchLine[], note: string): void {
  for (const [at, line] of block.entries())
    line.shownAs = at === 0 ? `${line.text}~ this line and the next ${block.length - 1} were ${note}\n` : '';
}
