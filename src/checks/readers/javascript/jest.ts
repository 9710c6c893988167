import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { FailureList } from '../shared/failure-list.ts';
import { sumCounts } from '../shared/totals.ts';

const FILE = /^ ?(PASS|FAIL) {1,2}(\S.*?)(?: \([\d.]+ ?m?s.*\))?$/;
const TOTALS = /^Tests: {2,}(?:\d.*, )?\d+ total$/;

/** Reads Jest's default reporter, for a run that left no record. That reporter names only the failed tests. */
export function readJest(tool: ToolContext): LogReader {
  const failures = new FailureList(tool);
  let file: string | undefined;
  let failing = false;
  return {
    line(text: string): void {
      const result = FILE.exec(text);
      if (result) {
        failing = result[1] === 'FAIL';
        file = failing ? findFile(result[2] ?? '', tool) : undefined;
        failures.pause();
      } else if (failing && text.startsWith('  ● ')) {
        const name = text.slice('  ● '.length).replaceAll(' › ', ' > ');
        if (name === 'Console') failures.pause();
        else failures.begin({ name, group: file, file }, name === 'Test suite failed to run');
      } else if (text === 'Summary of all failing tests') failures.clear();
      else if (TOTALS.test(text)) {
        const results = tool.open('jest');
        failures.recordInto(results);
        results.closeWithTotals(sumCounts(text, 'passed'), sumCounts(text, 'failed'));
        failing = false;
      } else if (text === '' || text.startsWith('  ')) failures.add(text);
      else failures.pause();
    },
    end: (): void => failures.clear(),
  };
}

/** A project's name may come before the path. */
function findFile(printed: string, tool: ToolContext): string | undefined {
  return tool.find(printed) ?? tool.find(printed.slice(printed.indexOf(' ') + 1).trim()) ?? tool.locate(printed);
}
