// Compares two versions of a text by their lines, in any order.

export interface Line {
  /** Counted from 1. */
  number: number;
  text: string;
}

/** The lines of `text` that `other` does not have, or has less often. Indentation and blank lines do not count. */
export function linesNotIn(text: string, other: string): Line[] {
  const left = new Map<string, number>();
  for (const line of other.split('\n')) left.set(line.trim(), (left.get(line.trim()) ?? 0) + 1);
  return text.split('\n').flatMap((line, at) => {
    const trimmed = line.trim();
    const times = left.get(trimmed) ?? 0;
    left.set(trimmed, times - 1);
    return trimmed === '' || times > 0 ? [] : { number: at + 1, text: trimmed };
  });
}
