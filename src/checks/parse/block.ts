const MOST_CHARACTERS = 6000;
const TAIL_LINES = 30;

/** The lines that describe one failure. Of too many, the first and the last are kept: the stack comes last. */
export class Block {
  readonly #head: string[] = [];
  readonly #tail: string[] = [];
  #size = 0;

  add(line: string): void {
    if (this.#size < MOST_CHARACTERS) {
      this.#size += line.length + 1;
      this.#head.push(line);
    } else if (this.#tail.push(line.slice(0, 500)) > TAIL_LINES) this.#tail.shift();
  }

  get lines(): string[] {
    return [...this.#head, ...this.#tail];
  }
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The lines as one text, without their common indentation or blank lines. */
export function paragraph(lines: readonly string[]): string {
  const filled = lines.filter((line) => line.trim());
  const margin = filled.reduce((least, line) => Math.min(least, indentOf(line)), Number.POSITIVE_INFINITY);
  return filled.map((line) => line.slice(margin).trimEnd()).join('\n');
}
