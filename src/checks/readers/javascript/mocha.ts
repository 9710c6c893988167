import { FailureLines } from '../../parse/block.ts';
import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { parseThrownError } from '../../parse/stack.ts';
import { FailureList } from '../shared/failure-list.ts';

/**
 * Reads the summary that all of Mocha's reporters print, for a run that left no record. The summary names only the
 * failed tests.
 */
export function readMocha(tool: ToolContext): LogReader {
  const failures = new FailureList(tool);
  let totals: { passed: number; failed: number; listed: number } | undefined;
  /** A failure's title takes a line for each suite, and ends in a colon. */
  let title: string[] | undefined;
  let crash: FailureLines | undefined;

  const flush = (): void => {
    if (!totals) return;
    const results = tool.open('mocha');
    failures.recordInto(results);
    results.closeWithTotals(totals.passed, totals.failed);
    totals = undefined;
    title = undefined;
  };
  const takeTitle = (part: string, parts: string[]): void => {
    title = part.endsWith(':') || parts.length > 50 ? undefined : parts;
    parts.push(part.replace(/:$/, ''));
    if (title) return;
    const name = parts.join(' > ');
    const hook = /^"(?:before|after) (?:all|each)" hook/.test(part);
    failures.begin({ name, group: tool.package }, hook);
    if (hook) failures.add(`${name}:`);
  };
  const epilogue = (text: string, run: NonNullable<typeof totals>): void => {
    const number = `  ${run.listed + 1}) `;
    if (title) takeTitle(text.trim(), title);
    else if (run.listed < run.failed && text.startsWith(number)) {
      run.listed++;
      takeTitle(text.slice(number.length), []);
    } else if (/^ {2}\d+ failing$/.test(text) && run.failed === 0) run.failed = Number.parseInt(text, 10);
    else failures.add(text);
  };
  return {
    line(text: string): void {
      if (/^ {2}\d{1,9} passing \(\d+\w+\)$/.test(text)) {
        flush();
        totals = { passed: Number.parseInt(text, 10), failed: 0, listed: 0 };
      } else if (totals) epilogue(text, totals);
      else if (text.startsWith(' Exception during run: ')) {
        crash = new FailureLines();
        crash.add(text.slice(' Exception during run: '.length));
      } else crash?.add(text);
    },
    end(): void {
      flush();
      if (crash) tool.open('mocha').addFinding('load', parseThrownError(crash.lines, tool));
    },
  };
}
