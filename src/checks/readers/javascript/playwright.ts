import { FailureLines } from '../../parse/block.ts';
import { MAX_FINDINGS, type RunnerResults, type TestName } from '../../parse/collector.ts';
import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { parseThrownError } from '../../parse/stack.ts';
import { groupOf } from '../../runner-hooks/record.ts';

const START = /^Running \d+ tests? using \d+ workers?/;
const TOTAL = /^ {2}(\d{1,9}) (failed|flaky|passed|skipped|interrupted|did not run)(?: \([\d.]+\w+\))?$/;
const LABEL = /^(?:\[(.{1,200}?)\] › )?(.{1,500}?):\d+:\d+ › (.+)$/;

interface Run {
  results: RunnerResults;
  /** The errors of the failed and the flaky tests, by label. */
  errors: Map<string, FailureLines>;
  block?: FailureLines;
  totals: Record<string, number>;
  /** The word of the last total. The tests that it counts are listed under it. */
  list?: string;
}

/** Reads the summary of Playwright Test, for a run that left no record. It names the failed and the flaky tests. */
export function readPlaywright(tool: ToolContext): LogReader {
  let run: Run | undefined;
  const end = (): void => {
    if (run?.list)
      run.results.closeWithTotals((run.totals.passed ?? 0) + (run.totals.flaky ?? 0), run.totals.failed ?? 0);
    run = undefined;
  };
  return {
    line(text: string): void {
      if (START.test(text)) {
        end();
        run = { results: tool.open('playwright'), errors: new Map(), totals: {} };
      } else if (run?.list && !text.startsWith('  ')) end();
      else if (run) readLine(run, withoutRule(text), tool);
    },
    end,
  };
}

function readLine(run: Run, text: string, tool: ToolContext): void {
  const [, count, word] = TOTAL.exec(text) ?? [];
  const label = /^ {2}\d+\) (.+)$/.exec(text)?.[1];
  if (word) {
    run.totals[word] = Number(count);
    run.list = word;
  } else if (run.list) recordListed(run, text.trim(), tool);
  else if (label) {
    run.block = run.errors.size < 2 * MAX_FINDINGS ? new FailureLines() : undefined;
    if (run.block) run.errors.set(label, run.block);
  } else run.block?.add(text);
}

function recordListed({ results, errors, list }: Run, label: string, tool: ToolContext): void {
  const [, project, printed, titles] = LABEL.exec(label) ?? [];
  if (!printed || !titles) return;
  const file = tool.locate(printed);
  const test: TestName = { name: titles.replaceAll(' › ', ' > '), group: groupOf(file, project), file };
  if (list === 'flaky') results.addFlaky(test);
  else if (list === 'failed')
    results.addFailed(test, () => parseThrownError(errors.get(label)?.lines ?? [], tool, file));
}

/** Playwright fills a heading up to the width of the terminal. */
function withoutRule(text: string): string {
  const rule = text.endsWith('─') ? text.indexOf(' ─') : -1;
  return rule === -1 ? text : text.slice(0, rule);
}
