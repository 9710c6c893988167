import { MAX_TESTS } from '../collector.ts';
import type { Stream } from './points.ts';

const NUMBERED_POINT = /^(?:not )?ok (\d{1,9})(?: |$)/;

/** The numbers of a stream's top-level points. A wrong number means that a planned test is missing or one too many ran. */
export class PointNumbers {
  readonly #seen = new Set<number>();
  #highest = 0;
  #repeated: number | undefined;

  read(line: string): void {
    const [, digits] = NUMBERED_POINT.exec(line.trimEnd()) ?? [];
    if (digits === undefined) return;
    const number = Number(digits);
    if (this.#seen.has(number)) this.#repeated ??= number;
    if (this.#seen.size < MAX_TESTS) this.#seen.add(number);
    this.#highest = Math.max(this.#highest, number);
  }

  whyOutsidePlan(planned: number | null | undefined, dialect: Stream['dialect']): string | undefined {
    if (planned === undefined || planned === null) return undefined;
    if (this.#highest > planned) return `Test ${this.#highest} is outside the plan, 1..${planned}.`;
    // node:test numbers a file that ran no test, or crashed, by its place among the files.
    return this.#repeated === undefined || dialect === 'node:test'
      ? undefined
      : `Test ${this.#repeated} is reported twice.`;
  }
}
