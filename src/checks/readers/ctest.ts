import { dedent, FailureLines } from '../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS } from '../parse/collector.ts';
import { findComparedValues } from '../parse/comparison.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';

/** Only a test's first attempt has the count in front. */
const ROW =
  /^ {0,20}(?:\d+\/(\d+) +)?Test +#(\d+): (.{1,500}?) \.{1,500}( +Passed|[\w ]{0,40}\*\*\*.*?)(?: {1,9}[\d.]+ sec)?$/;
const START = /^ +Start +\d+: /;
const SUMMARY = /^\d+% tests passed/;
const NO_TESTS = /^No tests were found!!!$|^No test configuration file found!$/;
const PLACE = /(?:^|\s)([^\s:(]{1,500}\.\w{1,5})[:(](\d{1,9})\b/;

interface Test {
  name: string;
  status: 'passed' | 'flaky' | 'skipped' | 'failed';
  /** CTest's words for how the test ended. */
  ending: string;
  output?: FailureLines;
}

/** Reads CTest's row for each test. pawl has CTest print a failed test's output under its row. */
export function readCtest(tool: ToolContext): LogReader {
  let tests = new Map<string, Test>();
  let planned = 0;
  let failures = 0;
  let quoted: Test | undefined;

  const readRow = ([, total, number = '', name = '', ending = '']: RegExpExecArray): void => {
    const test: Test = { name, status: statusOf(ending, tests.get(number)), ending };
    planned = Number(total ?? planned);
    quoted = test.status === 'failed' ? test : undefined;
    if (quoted && failures++ < 2 * MAX_FINDINGS) quoted.output = new FailureLines();
    if (tests.size < (quoted ? 2 : 1) * MAX_TESTS) tests.set(number, test);
  };
  const flush = (): void => {
    const results = tool.open('ctest');
    for (const test of tests.values()) {
      const name = { name: test.name, group: tool.package };
      if (test.status === 'failed') results.addFailed(name, () => describeFailure(test, tool));
      else if (test.status === 'flaky') results.addFlaky(name);
      else results.addTest(name, test.status);
    }
    results.stoppedEarly = tests.size < planned;
    results.close();
    tests = new Map();
    planned = 0;
    quoted = undefined;
  };
  return {
    line(text: string): void {
      const row = text.includes('Test ') ? ROW.exec(text) : null;
      if (row) readRow(row);
      else if (START.test(text)) quoted = undefined;
      else if (tests.size > 0 ? SUMMARY.test(text) : NO_TESTS.test(text)) flush();
      else quoted?.output?.add(text);
    },
    isQuoting: (): boolean => quoted !== undefined,
    end(): void {
      if (tests.size > 0) flush();
    },
  };
}

/** `earlier` is the test's previous attempt, with `--repeat`. */
function statusOf(ending: string, earlier: Test | undefined): Test['status'] {
  if (ending.trim() === 'Passed') return earlier?.status === 'failed' ? 'flaky' : 'passed';
  return /^\*\*\*(?:Skipped|Not Run \(Disabled\))/.test(ending) ? 'skipped' : 'failed';
}

function describeFailure({ ending, output }: Test, tool: ToolContext): FailureDetails {
  const lines = output?.lines ?? [];
  const places = lines.flatMap((text, at) => {
    const [, printed, line] = PLACE.exec(text.slice(0, 1000)) ?? [];
    const file = printed && tool.find(printed);
    return file ? { at, place: { file, line: Number(line) } } : [];
  });
  const [first] = places;
  const shown = first ? lines.slice(first.at) : lines.slice(-12);
  const how = ending.replace('***', ' ').replace(/:$/, '').trim();
  return { ...first?.place, message: `${how}\n${dedent(shown)}`, ...findComparedValues(shown) };
}
