import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { FailureList } from './shared/failure-list.ts';
import { withPhpFrame } from './shared/php-trace.ts';

const SECTION = /^There (?:was|were) \d+ (.+):$/;
/** The values of a data set follow its name in brackets. */
const HEADING = /^\d+\) ([\w\\]{1,300})::(\w+(?: with data set (?:#\d+|".{0,300}?"(?= \(|$)))?)/;
const TOTALS = /^(?:OK \((\d{1,9}) tests?, \d+ assertions?\)$|Tests: (\d{1,9}), Assertions: \d+)/;
const FATAL = /^(?:PHP )?(?:Fatal|Parse) error: +(.{1,1000}?) in (\/.{1,500}?)(?::| on line )(\d{1,9})$/;

/**
 * Reads PHPUnit's summary, for a run that left no record. The summary names only the failed tests. Also reads the errors
 * that end PHP before any test has run.
 */
export function readPhpunit(tool: ToolContext): LogReader {
  const failures = new FailureList(tool);
  let listing = false;
  let lastFatal = '';

  const readFatal = ([, message = '', printed = '', line]: RegExpExecArray): void => {
    const file = tool.find(printed);
    // PHP may print the error to both stdout and stderr.
    if (file && message !== lastFatal) tool.open().addFinding('load', { file, line: Number(line), message });
    lastFatal = message;
  };
  const readTotals = ({ 1: allPassed, 2: all, input }: RegExpExecArray): void => {
    const count = (label: string): number => Number(new RegExp(`, ${label}: (\\d{1,9})`).exec(input)?.[1] ?? 0);
    const failed = count('Errors') + count('Failures');
    const results = tool.open('phpunit');
    failures.recordInto(results);
    results.closeWithTotals(Number(allPassed ?? all) - failed - count('Skipped') - count('Incomplete'), failed);
    listing = false;
  };
  return {
    line(text: string): void {
      const section = SECTION.exec(text)?.[1];
      const [, owner, name] = (listing && HEADING.exec(text)) || [];
      const totals = TOTALS.exec(text);
      const fatal = FATAL.exec(text);
      if (section) {
        listing = /^(?:error|failure)s?$/.test(section);
        failures.pause();
      } else if (owner && name) failures.begin({ name, group: owner.replaceAll('\\', '.') }, false);
      else if (totals) readTotals(totals);
      else if (fatal) readFatal(fatal);
      else if (text === 'No tests executed!') tool.open('phpunit').close();
      else if (listing) failures.add(withPhpFrame(text));
    },
    end: (): void => failures.clear(),
  };
}
