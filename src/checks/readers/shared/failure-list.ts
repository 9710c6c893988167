import { FailureLines } from '../../parse/block.ts';
import type { FailureDetails } from '../../parse/collector.ts';
import { MAX_TESTS, type RunnerResults, type TestName } from '../../parse/collector.ts';
import type { ToolContext } from '../../parse/log-reader.ts';
import { parseThrownError } from '../../parse/stack.ts';

const MAX_BLOCKS = 400;

/**
 * Collects the failures that a runner prints in its log, each under a heading, until the totals are printed.
 */
export class FailureList {
  readonly #tool: ToolContext;
  #entries: { test: TestName; broken: boolean; block?: FailureLines }[] = [];
  #block: FailureLines | undefined;

  constructor(tool: ToolContext) {
    this.#tool = tool;
  }

  /**
   * Starts a failure. `broken` is for a failure outside any test. With `sharing`, the failure shares the previous
   * failure's text.
   */
  begin(test: TestName, broken: boolean, sharing = false): void {
    if (!sharing) this.#block = this.#entries.length < MAX_BLOCKS ? new FailureLines() : undefined;
    if (this.#entries.length < MAX_TESTS) this.#entries.push({ test, broken, block: this.#block });
  }

  add(line: string): void {
    this.#block?.add(line);
  }

  pause(): void {
    this.#block = undefined;
  }

  clear(): void {
    this.#entries = [];
    this.#block = undefined;
  }

  recordInto(results: RunnerResults): void {
    for (const { test, broken, block } of this.#entries) {
      const details = (): FailureDetails => parseThrownError(block?.lines ?? [], this.#tool, test.file);
      if (broken) results.addFinding('load', details());
      else results.addFailed(test, details);
    }
    this.clear();
  }
}
