import { Block } from '../../parse/block.ts';
import { MOST_TESTS, type RunnerResults, type TestName } from '../../parse/collector.ts';
import type { Site } from '../../parse/log-reader.ts';
import { thrownFault } from '../../parse/stack.ts';

const MOST_BLOCKS = 400;

/** The failures that a JavaScript runner describes in its log, each under a heading, until its totals come. */
export class FailureList {
  readonly #site: Site;
  #entries: { test: TestName; broken: boolean; block?: Block }[] = [];
  #block: Block | undefined;

  constructor(site: Site) {
    this.#site = site;
  }

  /** `broken` is for a failure outside any test. With `sharing`, it has the same text as the one before. */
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
      const fault = (): ReturnType<typeof thrownFault> => thrownFault(block?.lines ?? [], this.#site, test.file);
      if (broken) account.note('load', fault());
      else account.fail(test, fault);
    }
    this.clear();
  }
}
