import { Block } from '../../parse/block.ts';
import type { Fault } from '../../parse/collector.ts';
import { MOST_TESTS, type RunnerResults, type TestName } from '../../parse/collector.ts';
import type { Site } from '../../parse/log-reader.ts';
import { thrownFault } from '../../parse/stack.ts';

const MOST_BLOCKS = 400;

/**
 * Collects the failures that a JavaScript runner prints in its log, each under a heading, until the totals are printed.
 */
export class FailureList {
  readonly #site: Site;
  #entries: { test: TestName; broken: boolean; block?: Block }[] = [];
  #block: Block | undefined;

  constructor(site: Site) {
    this.#site = site;
  }

  /**
   * Starts a failure. `broken` is for a failure outside any test. With `sharing`, the failure shares the previous
   * failure's text.
   */
  begin(test: TestName, broken: boolean, sharing = false): void {
    if (!sharing) this.#block = this.#entries.length < MOST_BLOCKS ? new Block() : undefined;
    if (this.#entries.length < MOST_TESTS) this.#entries.push({ test, broken, block: this.#block });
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

  enter(account: RunnerResults): void {
    for (const { test, broken, block } of this.#entries) {
      const fault = (): Fault => thrownFault(block?.lines ?? [], this.#site, test.file);
      if (broken) account.note('load', fault());
      else account.fail(test, fault);
    }
    this.clear();
  }
}
