import fs from 'node:fs';
import path from 'node:path';
import { plain } from '../../core/shared/text.ts';
import type { Fault, RunnerResults } from '../parse/collector.ts';
import type { Site } from '../parse/log-reader.ts';
import { entriesOf } from '../parse/source-paths.ts';
import { thrownFault } from '../parse/stack.ts';
import type { RecordedError, RecordedTest, RunRecord } from './record.ts';

const MOST_BYTES = 100_000_000;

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
export function readRecords(folder: string, site: Site): void {
  const names = entriesOf(folder).flatMap((entry) =>
    entry.isFile() && entry.name.endsWith('.json') ? entry.name : [],
  );
  for (const file of names.sort().map((name) => path.join(folder, name))) {
    const record = recordIn(file);
    if (!record) continue;
    const account = site.open(record.runner);
    for (const test of record.tests) enter(test, account, site);
    account.stoppedEarly = record.bails === true && account.findings.length > 0;
    if (record.finished) account.close();
    else account.note('load', { message: `${record.runner} ended before its tests were over.` });
  }
}

function recordIn(file: string): RunRecord | undefined {
  try {
    if (fs.statSync(file).size > MOST_BYTES) return undefined;
    const value = JSON.parse(fs.readFileSync(file, 'utf8'));
    const record: RunRecord = file.endsWith('.jest.json') ? fromJest(value) : value;
    return typeof record.runner === 'string' && record.tests.every(isWhole) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isWhole({ file = '', names, error }: RecordedTest): boolean {
  const { message = '', stack = '', expected = '', actual = '' } = error ?? {};
  return [file, ...names, message, stack, expected, actual].every((text) => typeof text === 'string');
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

function enter({ file: absolute, names, status, error }: RecordedTest, account: RunnerResults, site: Site): void {
  const file = absolute && site.locate(absolute);
  const test = { name: names.join(' > '), group: file, file };
  if (status === 'failed') account.fail(test, () => faultOf(error, site, file));
  else if (status === 'flaky') account.flake(test);
  else if (status !== 'broken') account.list(test, status === 'passed' ? 'passed' : 'skipped');
  else {
    const fault = faultOf(error, site, file);
    account.note('load', { ...fault, message: [test.name, fault.message].filter(Boolean).join(': ') });
  }
}

function faultOf(error: RecordedError | undefined, site: Site, file: string | undefined): Fault {
  const { message = '', stack = '', expected, actual } = error ?? {};
  const fault = thrownFault(plain(`${message}\n${stack}`).split('\n'), site, file);
  const flat = (value: string): string => value.replace(/\s*\n\s*/g, ' ');
  return expected === undefined || actual === undefined
    ? fault
    : { ...fault, expected: flat(expected), actual: flat(actual) };
}
