import { FailureLines } from '../parse/block.ts';
import { MAX_FINDINGS, type RunnerResults } from '../parse/collector.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { parseThrownError } from '../parse/stack.ts';
import { sumCounts } from './shared/totals.ts';

const TOTALS = /^\d+ examples?, \d+ failures?(?:, |$)/;
const OUTSIDE_EXAMPLES = /^(?:An error occurred (?:while loading|in an? )|While loading \S+ an? )/;
/** The command that would run a failed example again. Its place is a line or, in quotes, an id. */
const RERUN = /^rspec '?(\S{1,500}?)(?::\d+|\[[\d:]+\])'? # (.*)$/;

/** Reads the summary of RSpec's own formatters, for a run that left no record. It names only the failed examples. */
export function readRspec(tool: ToolContext): LogReader {
  let failures: FailureLines[] = [];
  let errors: FailureLines[] = [];
  let block: FailureLines | undefined;
  let listing = false;
  let previous = '';
  let run: { results: RunnerResults; totals: string } | undefined;

  const end = (): void => {
    if (!run) return;
    const failed = sumCounts(run.totals, 'failures?');
    run.results.closeWithTotals(sumCounts(run.totals, 'examples?') - sumCounts(run.totals, 'pending') - failed, failed);
    run = undefined;
    failures = [];
  };
  const begin = (blocks: FailureLines[]): void => {
    block = blocks.length < 2 * MAX_FINDINGS ? new FailureLines() : undefined;
    if (block) blocks.push(block);
  };
  const readAfterTotals = (text: string, results: RunnerResults): void => {
    const [, printed, name = ''] = RERUN.exec(text) ?? [];
    if (printed) {
      const file = tool.locate(printed);
      const lines = failures.shift()?.lines ?? [];
      results.addFailed({ name, group: file, file }, () => parseThrownError(lines, tool, file));
    } else if (results.tests.length >= sumCounts(run?.totals ?? '', 'failures?')) end();
  };
  const readBeforeTotals = (text: string): void => {
    if (TOTALS.test(text) && previous.startsWith('Finished in ')) {
      run = { results: tool.open('rspec'), totals: text };
      for (const { lines } of errors) run.results.addFinding('load', parseThrownError(lines, tool));
      errors = [];
      listing = false;
    } else if (text === 'Failures:') listing = true;
    else if (listing && /^ {2}\d+\) /.test(text)) begin(failures);
    else if (text.startsWith('Finished in ')) block = undefined;
    else {
      if (OUTSIDE_EXAMPLES.test(text)) begin(errors);
      block?.add(text.replace(/^ *# (\S+:\d+)(?::in .*)?$/, 'at $1'));
    }
  };
  return {
    line(text: string): void {
      if (run) readAfterTotals(text, run.results);
      if (!run) readBeforeTotals(text);
      previous = text;
    },
    end,
  };
}
