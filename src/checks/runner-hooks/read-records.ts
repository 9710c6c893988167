import fs from 'node:fs';
import path from 'node:path';
import { stripControlCharacters } from '../../core/shared/text.ts';
import type { FailureDetails, RunnerResults } from '../parse/collector.ts';
import type { ToolContext } from '../parse/log-reader.ts';
import { listFolder } from '../parse/source-paths.ts';
import { parseThrownError } from '../parse/stack.ts';
import { groupOf, type RecordedError, type RecordedTest, type RunRecord } from './record.ts';

const MAX_BYTES = 100_000_000;

interface JestOutput {
  testResults: {
    name: string;
    status: string;
    message: string;
    assertionResults: {
      ancestorTitles: string[];
      title: string;
      status: string;
      failureMessages: string[];
      invocations?: number;
    }[];
  }[];
}

/**
 * Reads the records that runners left in `folder`. An incomplete or oversized record is skipped, and the log is used
 * instead.
 */
export async function readRecords(folder: string, failed: boolean, tool: ToolContext): Promise<void> {
  const names = listFolder(folder).flatMap((entry) => (entry.isFile() ? entry.name : []));
  for (const file of names.sort().map((name) => path.join(folder, name))) {
    if (file.endsWith('.phpunit.xml')) await readPhpunitRecord(file, failed, tool);
    const record = file.endsWith('.json') ? readRecord(file) : undefined;
    if (!record) continue;
    const results = tool.open(record.runner);
    for (const test of record.tests) recordTest(test, results, tool);
    results.stoppedEarly = record.bails === true && results.findings.length > 0;
    if (record.finished) results.close();
    else recordEarlyEnd(results);
  }
}

/** PHPUnit creates its report when the tests start, and fills it when they are over. */
async function readPhpunitRecord(file: string, failed: boolean, tool: ToolContext): Promise<void> {
  if (fs.statSync(file).size > MAX_BYTES) return;
  const { readJunitInto } = await import('../report-files/junit.ts');
  const results = tool.open('phpunit');
  await readJunitInto(results, file, tool, failed).catch(() => recordEarlyEnd(results));
}

function recordEarlyEnd(results: RunnerResults): void {
  results.addFinding('load', { message: `${results.runner} ended before its tests were over.` });
}

function readRecord(file: string): RunRecord | undefined {
  try {
    if (fs.statSync(file).size > MAX_BYTES) return undefined;
    const value = JSON.parse(fs.readFileSync(file, 'utf8'));
    const record: RunRecord = file.endsWith('.jest.json') ? fromJest(value) : value;
    return typeof record.runner === 'string' && record.tests.every(isValid) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isValid({ file = '', project = '', names, error }: RecordedTest): boolean {
  const { message = '', stack = '', expected = '', actual = '' } = error ?? {};
  return [file, project, ...names, message, stack, expected, actual].every((text) => typeof text === 'string');
}

function fromJest({ testResults }: JestOutput): RunRecord {
  const errorOf = (text = ''): RecordedError => ({
    message: text.replace(/^.*Test suite failed to run.*/, ''),
    stack: '',
  });
  const tests = testResults.flatMap(({ name: file, status, message, assertionResults }): RecordedTest[] => {
    const own = assertionResults.map((result): RecordedTest => {
      const test = { file, names: [...result.ancestorTitles, result.title] };
      if (result.status === 'failed') return { ...test, status: 'failed', error: errorOf(result.failureMessages[0]) };
      if (result.status !== 'passed') return { ...test, status: 'skipped' };
      return { ...test, status: (result.invocations ?? 1) > 1 ? 'flaky' : 'passed' };
    });
    const crash = message.search(/^.*Test suite failed to run/m);
    const broken = status === 'failed' && (crash !== -1 || own.every((test) => test.status !== 'failed'));
    return broken
      ? [...own, { file, names: [], status: 'broken', error: errorOf(message.slice(Math.max(0, crash))) }]
      : own;
  });
  return { runner: 'jest', finished: true, tests };
}

function recordTest(
  { file: absolute, project, names, status, error }: RecordedTest,
  results: RunnerResults,
  tool: ToolContext,
): void {
  const file = absolute && tool.locate(absolute);
  const test = { name: names.join(' > '), group: groupOf(file, project), file };
  if (status === 'failed') results.addFailed(test, () => describeFailure(error, tool, file));
  else if (status === 'flaky') results.addFlaky(test);
  else if (status !== 'broken') results.addTest(test, status === 'passed' ? 'passed' : 'skipped');
  else {
    const details = describeFailure(error, tool, file);
    results.addFinding('load', { ...details, message: [test.name, details.message].filter(Boolean).join(': ') });
  }
}

function describeFailure(
  error: RecordedError | undefined,
  tool: ToolContext,
  file: string | undefined,
): FailureDetails {
  const { message = '', stack = '', expected, actual } = error ?? {};
  const details = parseThrownError(stripControlCharacters(`${message}\n${stack}`).split('\n'), tool, file);
  const flat = (value: string): string => value.replace(/\s*\n\s*/g, ' ');
  return expected === undefined || actual === undefined
    ? details
    : { ...details, expected: flat(expected), actual: flat(actual) };
}
