// Reads git's conflict markers.

const SEPARATOR = /^={7}\r?$/gm;
const OPENING = /^<{7} /gm;

function countOf(pattern: RegExp, text: string): number {
  return text.match(pattern)?.length ?? 0;
}

/** Whether `resolved` still has a line of equal signs that was a marker in `marked`. A file may have such lines of its own. */
export function keepsSeparator(marked: string, resolved: string): boolean {
  return countOf(SEPARATOR, resolved) > countOf(SEPARATOR, marked) - countOf(OPENING, marked);
}
