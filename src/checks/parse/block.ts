const MAX_CHARACTERS = 6000;
const TAIL_LINES = 30;

/**
 * The lines that describe one failure. If there are too many, the first and the last are kept, because the stack trace
 * comes last.
 */
export class FailureLines {
  readonly #head: string[] = [];
  readonly #tail: string[] = [];
  #size = 0;

  add(line: string): void {
    if (this.#size < MAX_CHARACTERS) {
      this.#size += line.length + 1;
      this.#head.push(line);
    } else {
      this.#tail.push(line.slice(0, 500));
      if (this.#tail.length > TAIL_LINES) this.#tail.shift();
    }
  }

  get lines(): string[] {
    return [...this.#head, ...this.#tail];
  }
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The lines as one text, without their common indentation or blank lines. */
export function dedent(lines: readonly string[]): string {
  const filled = lines.filter((line) => line.trim());
  const margin = filled.reduce((least, line) => Math.min(least, indentOf(line)), Number.POSITIVE_INFINITY);
  return filled.map((line) => line.slice(margin).trimEnd()).join('\n');
}
