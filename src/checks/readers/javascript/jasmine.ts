import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { FailureList } from '../shared/failure-list.ts';
import { sumCounts } from '../shared/totals.ts';

const TOTALS = /^\d+ specs?, \d+ failures?(?:, \d+ pending specs?)?$/;

/** Reads Jasmine's default reporter, for a run that left no record. That reporter names only the failed tests. */
export function readJasmine(tool: ToolContext): LogReader {
  const failures = new FailureList(tool);
  let listing = false;
  let failed = 0;
  return {
    line(text: string): void {
      const name = listing ? /^\d+\) (.+)$/.exec(text)?.[1] : undefined;
      if (text === 'Failures:' || text === 'Pending:') {
        listing = text === 'Failures:';
        failures.pause();
      } else if (name) {
        failed++;
        failures.begin({ name, group: tool.package }, false);
      } else if (text.startsWith('Suite error: ')) failures.begin({ name: '' }, true);
      else if (TOTALS.test(text)) {
        const results = tool.open('jasmine');
        failures.recordInto(results);
        results.closeWithTotals(
          sumCounts(text, 'specs?') - sumCounts(text, 'pending') - failed,
          sumCounts(text, 'failures?'),
        );
        listing = false;
        failed = 0;
      } else if (text.startsWith('    ')) failures.add(text);
    },
    end: (): void => failures.clear(),
  };
}
