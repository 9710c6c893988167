import { SaxesParser } from 'saxes';
import type { RunnerResults } from '../parse/collector.ts';
import type { ToolContext } from '../parse/log-reader.ts';
import { readReportChunks } from './files.ts';
import { type JunitCase, recordCase } from './junit-case.ts';
import { mergeAttempts } from './junit-retries.ts';

/** PHPUnit 9 reports a risky test, such as one that asserts nothing, as an error. Such a test has passed. */
const RISKY =
  /^PHPUnit\\Framework\\(?:RiskyTest|Output|UnintentionallyCoveredCode|MissingCovers|CoveredCodeNotExecuted)/;
const TEXT_KEPT = 20_000;
/** Runners write colour codes into their reports, raw or as character references, although XML forbids both. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must go
const FORBIDDEN = /(?:\x1b|&#27;|&#x1[bB];)\[[\d;]{0,30}m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

/** `failed` says that the check failed. */
export function readJunit(file: string, tool: ToolContext, failed: boolean): Promise<void> {
  return readJunitInto(tool.open('junit'), file, tool, failed);
}

/** Reads every `<testcase>`, however the suites nest. The totals in the suites' attributes are ignored. */
export async function readJunitInto(
  results: RunnerResults,
  file: string,
  tool: ToolContext,
  failed: boolean,
): Promise<void> {
  const parser = new SaxesParser();
  const cases: JunitCase[] = [];
  const recordCases = (): void => {
    for (const test of mergeAttempts(cases.splice(0), failed)) recordCase(test, results, tool);
  };
  attachHandlers(parser, results, cases, recordCases);
  try {
    for await (const text of readReportChunks(file)) parser.write(text.replace(FORBIDDEN, ''));
    parser.close();
  } finally {
    recordCases();
  }
  results.close();
}

function isFailure(tag: string, type = ''): boolean {
  return (tag === 'failure' || tag === 'error') && !RISKY.test(type);
}

/** GoogleTest, CTest and others mark a case that did not run in its attributes alone. */
function isDisabled({ status = '', result = '', disabled }: JunitCase['attributes']): boolean {
  const didNotRun = /^(not[ _-]?run|disabled|skipped|suppressed|ignored|pending)$/i;
  return didNotRun.test(status) || didNotRun.test(result) || disabled === 'true';
}

/** Adds each case to `cases`, and calls `recordCases` before the suite around them changes. */
function attachHandlers(
  parser: SaxesParser,
  results: RunnerResults,
  cases: JunitCase[],
  recordCases: () => void,
): void {
  const suites: string[] = [];
  let test: JunitCase | undefined;
  let failure: JunitCase['failure'];
  parser.on('error', (error) => {
    if (!/malformed character entity|undefined entity/.test(error.message)) throw error;
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'testsuite') {
      recordCases();
      suites.push(attributes.name ?? '');
    } else if (name === 'testcase') test = { attributes, suites, skipped: isDisabled(attributes), flaky: false };
    else if (isFailure(name, attributes.type)) {
      failure = { message: attributes.message ?? '', text: '' };
      if (test) test.failure ??= failure;
    } else if (test && /^(skipped|disabled|ignored)$/.test(name)) {
      test.skipped = true;
      test.todo = attributes.type === 'todo';
    } else if (test && /^flaky(Failure|Error)$/.test(name)) test.flaky = true;
  });
  const take = (text: string): void => {
    if (failure && failure.text.length < TEXT_KEPT) failure.text += text.slice(0, TEXT_KEPT);
  };
  parser.on('text', take);
  parser.on('cdata', take);
  parser.on('closetag', ({ name }) => {
    if (name === 'testsuite') {
      recordCases();
      suites.pop();
    } else if (name === 'testcase' && test) {
      cases.push(test);
      test = undefined;
    } else if (failure && (name === 'failure' || name === 'error')) {
      if (!test) results.addFinding('load', { message: `${suites.at(-1)}: ${failure.message || failure.text}` });
      failure = undefined;
    }
  });
}
