import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { FailureList } from '../shared/failure-list.ts';
import { sumCounts } from '../shared/totals.ts';

/** The project's name comes first, between bars or, with colours, between spaces. */
const HEADING = /^ FAIL {2}(?:\|[^|]*\| | \S+ {2})?(.+)$/;
const TOTALS = /^ {2,}Tests {2}(?:no tests$|\d.*\(\d+\)$)/;

/** Reads Vitest's default reporter, for a run that left no record. That reporter names only the failed tests. */
export function readVitest(tool: ToolContext): LogReader {
  const failures = new FailureList(tool);
  let afterHeading = false;
  return {
    line(text: string): void {
      const heading = HEADING.exec(text)?.[1];
      if (heading) {
        const [printed = '', ...names] = heading.replace(/ \[ [^[]* \]$/, '').split(' > ');
        const file = tool.locate(printed);
        const broken = names.length === 0;
        failures.begin({ name: names.join(' > '), group: file, file }, broken, afterHeading);
      } else if (/^⎯+ (?:Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯+$/.test(text)) {
        failures.begin({ name: '' }, true);
      } else if (text.startsWith('⎯')) failures.pause();
      else if (TOTALS.test(text)) {
        const results = tool.open('vitest');
        failures.recordInto(results);
        results.closeWithTotals(sumCounts(text, 'passed|expected fail'), sumCounts(text, 'failed'));
      } else failures.add(text);
      afterHeading = heading !== undefined;
    },
    end: (): void => failures.clear(),
  };
}
