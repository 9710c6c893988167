import { dedent, FailureLines } from '../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS, type RunnerResults } from '../parse/collector.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { sumCounts } from './shared/totals.ts';

const TARGET = /^ +(?:Running (?:unittests )?(\S+) \(.*\/([\w-]+)-[\da-f]+\)|Doc-tests ([\w-]+))$/;
const RESULT = /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)\b/;
const HEADING = /^---- (.+) stdout ----$/;
const PANIC_LOCATION = /(?:panicked|did not panic as expected) at (?:'.*', )?(\S+?):(\d{1,9}):\d+:?$/;

interface Run {
  results: Map<string, string>;
  blocks: Map<string, FailureLines>;
  block?: FailureLines;
}

/** Rust's own test harness, as `cargo test` runs it: one run for each target. */
export function readCargoTest(tool: ToolContext): LogReader {
  let group: string | undefined;
  let crate: string | undefined;
  let run: Run | undefined;
  const readLine = ({ results, blocks, block }: Run, text: string): FailureLines | undefined => {
    const result = RESULT.exec(text);
    const heading = HEADING.exec(text)?.[1];
    if (result && results.size < 2 * MAX_TESTS) results.set(result[1] as string, result[2] as string);
    if (text === 'failures:') return undefined;
    if (heading === undefined) {
      block?.add(text);
      return block;
    }
    // With --quiet this is the only place that names a test.
    if (results.size < 2 * MAX_TESTS && !results.has(heading)) results.set(heading, 'FAILED');
    if (blocks.size >= 2 * MAX_FINDINGS) return undefined;
    const next = new FailureLines();
    blocks.set(heading, next);
    return next;
  };
  return {
    line(text: string): void {
      const target = TARGET.exec(text);
      if (target) {
        // A package's unit tests run first, and only their line has the package's name.
        crate = text.includes(' unittests ') ? target[2] : (target[3] ?? crate);
        group = [crate, target[1] ?? 'docs'].filter(Boolean).join(' ');
      } else if (/^running \d+ tests?$/.test(text)) run = { results: new Map(), blocks: new Map() };
      else if (run && text.startsWith('test result: ')) {
        recordRun(run, group, tool).closeWithTotals(sumCounts(text, 'passed'), sumCounts(text, 'failed'));
        run = undefined;
      } else if (run && text.startsWith("  process didn't exit successfully: ")) {
        const message = `The tests of ${group ?? 'a target'} died ${/\(.*\)$/.exec(text.slice(-200))?.[0] ?? ''}`;
        recordRun(run, group, tool).addFinding('load', { message });
        run = undefined;
      } else if (run) run.block = readLine(run, text);
    },
    end(): void {},
  };
}

function recordRun({ results, blocks }: Run, group: string | undefined, tool: ToolContext): RunnerResults {
  const runResults = tool.open('cargo test');
  for (const [printed, word] of results) {
    // A documentation test's name includes its line number. Drop the number, because any edit above the test changes
    // it.
    const [, file, line] = /^(\S+) - .*\(line (\d+)\)$/.exec(printed) ?? [];
    const test = { name: printed.replace(/ ?\(line \d+\)$/, '').replaceAll('::', ' > '), group };
    const details = (): FailureDetails => ({
      ...describeFailure(blocks.get(printed)?.lines ?? [], tool),
      ...(file && { file: tool.locate(file), line: Number(line) }),
    });
    if (word === 'FAILED') runResults.addFailed(test, details);
    else runResults.addTest(test, word === 'ok' ? 'passed' : 'skipped');
  }
  return runResults;
}

function describeFailure(lines: string[], tool: ToolContext): FailureDetails {
  const at = lines.findLastIndex((text) => PANIC_LOCATION.test(text));
  const [, printed, line] = PANIC_LOCATION.exec(lines[at] ?? '') ?? [];
  const after = lines.slice(lines[at]?.endsWith(':') ? at + 1 : Math.max(0, at));
  const end = after.findIndex((text) => /^(?:note: run with|stack backtrace:)/.test(text));
  const messageLines = end === -1 ? after : after.slice(0, end);
  const side = (label: string): string | undefined =>
    messageLines.map((text) => new RegExp(`^ *${label}: (.*)$`).exec(text)?.[1]).find(Boolean);
  // assert_eq! does not say which side is expected. Most people write the actual value first.
  const compared = messageLines.some((text) => text.includes('left == right')) && {
    actual: side('left'),
    expected: side('right'),
  };
  return { file: printed && tool.locate(printed), line: Number(line), message: dedent(messageLines), ...compared };
}
