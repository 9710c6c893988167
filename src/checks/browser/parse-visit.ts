// Converts a visit into tests and findings, so that ranking, retries and the proof treat it like any other check.
import path from 'node:path';
import type { Finding, ParsedOutput, TestCase } from '../../core/checks/findings.ts';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { clip, stripControlCharacters } from '../../core/shared/text.ts';
import { type FailureDetails, ResultCollector } from '../parse/collector.ts';
import { createToolContext, type ToolContext } from '../parse/log-reader.ts';
import { fromUri, type SourcePaths } from '../parse/source-paths.ts';
import { findLocation } from '../parse/stack.ts';
import type { RecordedError } from '../runner-hooks/record.ts';
import type { PageError, Visit } from './job.ts';

const OPENS = 'the page opens';
const STEPS = 'the steps pass';
/** Longer than the limit for other findings, because these messages include the app's output. */
const OUTPUT_CHARACTERS = 2500;

export function parseVisit(visit: Visit, check: BrowserCheck, paths: SourcePaths, cwd: string): ParsedOutput {
  const { broken, unopened, failedStep, appEnded, errors } = visit;
  const tool = createToolContext(new ResultCollector(paths), paths.inside(cwd) ?? '');
  const results = tool.open();
  const shorten = (text: string): string => clip(stripControlCharacters(paths.shorten(text)), OUTPUT_CHARACTERS);
  const opens: TestCase = { name: OPENS, status: openingStatus(visit) };
  if (check.steps) {
    const test = { name: STEPS, file: paths.inside(path.resolve(cwd, check.steps)) };
    if (failedStep) results.addFailed(test, () => describeStepFailure(failedStep, tool, test.file));
    else results.addTest(test, opens.status === 'passed' ? 'passed' : 'skipped');
  }
  for (const error of errors) results.addFinding('diagnostic', describePageError(error, tool));
  const ofApp: Finding[] = [
    ...(unopened ? [{ kind: 'test', test: OPENS, message: shorten(unopened) } as const] : []),
    ...[broken, appEnded].flatMap((text): Finding[] => (text ? [{ kind: 'unread', message: shorten(text) }] : [])),
  ];
  return {
    runners: ['browser'],
    tests: [opens, ...results.tests],
    findings: [...ofApp, ...results.findings],
    flaky: [],
  };
}

function openingStatus({ broken, unopened }: Visit): TestCase['status'] {
  if (broken) return 'skipped';
  return unopened ? 'failed' : 'passed';
}

function describeStepFailure(
  { message, stack, expected, actual }: RecordedError,
  tool: ToolContext,
  file: string | undefined,
): FailureDetails {
  return { ...findLocation(stack.split('\n'), tool, file), message, expected, actual };
}

/** A script's URL is mapped to a file of the repository if exactly one file has that path. */
function describePageError({ message, source, line }: PageError, tool: ToolContext): FailureDetails {
  const served = source?.startsWith('/') ? fromUri(source.slice(1).replace(/[?#].*/, '')) : '';
  const file = path.extname(served) ? tool.find(served) : undefined;
  return file ? { file, line, message } : { message: source ? `${message}\nat ${source}:${line}` : message };
}
