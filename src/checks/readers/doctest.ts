import { dedent, FailureLines } from '../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS, type TestName } from '../parse/collector.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';

const RULE = '*'.repeat(70);
const HEADING = /^File "(.+)", line (\d+|\?), in (.+)$/;
const LIST = /^\d+ items? (passed all tests|had failures|had no tests):$/;
const PASSED = /^ +\d+ tests? in (.+)$/;
const FAILED = /^ +\d+ of +\d+ in (.+)$/;
/** Only `-v` prints this line. */
const TOTALS = /^\d+ tests? in \d+ items?\.$/;

interface Failure {
  file: string;
  line: number;
  block: FailureLines;
}

interface Run {
  /** The first failed example of each docstring. */
  failures: Map<string, Failure>;
  statuses: Map<string, 'passed' | 'failed'>;
  inList?: boolean;
  block?: FailureLines;
}

/** doctest names the docstrings that pass only with `-v`. Output that goes to another program or a file stays as it is. */
export function withVerboseDoctest(command: string): string {
  if (/\$\(|`/.test(command)) return command;
  return command.replace(/(?<=\bpython[\d.]* (?:-\w+ )*-m doctest)(?= [^|>]*$)/g, ' -v');
}

/** Reads `python -m doctest -v`. Each docstring is one test. */
export function readDoctest(tool: ToolContext): LogReader {
  const fresh = (): Run => ({ failures: new Map(), statuses: new Map() });
  let run = fresh();
  return {
    line(text: string): void {
      if (TOTALS.test(text)) {
        recordRun(run, tool);
        run = fresh();
      } else readLine(run, text);
    },
    end(): void {},
  };
}

function readLine(run: Run, text: string): void {
  if (LIST.test(text)) run.inList = true;
  if (run.inList) {
    const passed = PASSED.exec(text)?.[1];
    const name = passed ?? FAILED.exec(text)?.[1];
    if (name && run.statuses.size < MAX_TESTS) run.statuses.set(name, passed ? 'passed' : 'failed');
    return;
  }
  const [, file = '', line, name] = HEADING.exec(text) ?? [];
  if (name || text === RULE || text === 'Trying:') run.block = undefined;
  if (name && !run.failures.has(name) && run.failures.size < MAX_FINDINGS) {
    run.block = new FailureLines();
    run.failures.set(name, { file, line: Number(line), block: run.block });
  } else run.block?.add(text);
}

function recordRun({ statuses, failures }: Run, tool: ToolContext): void {
  const results = tool.open('doctest');
  for (const [name, status] of statuses) {
    const failure = failures.get(name);
    // The examples of a text file have the name of that file.
    const file = tool.find(failure?.file ?? name) ?? tool.find(`${name.split('.')[0]}.py`);
    const test: TestName = { name, file };
    if (status === 'passed') results.addTest(test, status);
    else results.addFailed(test, () => describeFailure(failure, tool));
  }
  // Before Python 3.13, the files after a failing one are not run.
  results.stoppedEarly = results.findings.length > 0;
  results.close();
}

function describeFailure(failure: Failure | undefined, tool: ToolContext): FailureDetails {
  const message = failure?.block.lines.join('\n') ?? '';
  const compared = /^Expected:\n([\s\S]*)\nGot:\n([\s\S]*)/m.exec(message);
  const [expected, actual] = compared?.slice(1).map((value) => dedent(value.split('\n'))) ?? [];
  return { file: failure && tool.locate(failure.file), line: failure?.line, message, expected, actual };
}
