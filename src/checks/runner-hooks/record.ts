// The record that pawl's listeners write inside test runners. This file also runs in the user's test process.
import fs from 'node:fs';
import path from 'node:path';
import { inspect } from 'node:util';

export interface RecordedError {
  message: string;
  /** Frames, as `at FILE:LINE:COLUMN`. */
  stack: string;
  expected?: string;
  actual?: string;
}

export interface RecordedTest {
  /** An absolute path. */
  file?: string;
  /** Playwright runs the same file once for each of its projects. */
  project?: string;
  /** The names of the test's suites, and then the test's own name. */
  names: string[];
  /** `broken` is a failure outside any test, and `flaky` a pass after a retry. */
  status: 'passed' | 'flaky' | 'failed' | 'skipped' | 'broken';
  error?: RecordedError;
}

export interface RunRecord {
  runner: 'vitest' | 'jest' | 'mocha' | 'jasmine' | 'playwright' | 'rspec';
  /** The runner reached the end of its run. */
  finished: boolean;
  /** The runner was configured to stop at a failure. */
  bails?: boolean;
  tests: RecordedTest[];
}

/** A hook creates this file in the records' folder before it changes anything about a runner. */
export const STARTED_FILE = 'started';
/** The preload creates this file once it has made Turborepo show all output. */
export const TURBO_FILE = 'turbo';
const MAX_CHARACTERS = 6000;

export function groupOf(file: string | undefined, project: string | undefined): string | undefined {
  return file && project ? `${file} [${project}]` : file;
}

/** If recording fails, the check still runs as usual, and pawl reads its log instead. */
export function ignoreErrors(work: () => void): void {
  try {
    work();
  } catch {}
}

/** A new name for a record, which sorts after those of earlier runs. */
export function recordFile(folder: string, kind: 'record' | 'jest'): string {
  return path.join(folder, `${Date.now()}-${process.pid}.${kind}.json`);
}

export function writeRecord(file: string, record: RunRecord): void {
  ignoreErrors(() => fs.writeFileSync(file, JSON.stringify(record)));
}

/** `inspected` says that the runner has already turned the compared values into text. */
export function recordError(thrown: unknown, inspected: boolean): RecordedError {
  const { name, message, stack, expected, actual } = Object(thrown) as Record<string, unknown>;
  const text = (value: unknown): string => String(value ?? '').slice(0, MAX_CHARACTERS);
  const shown = (value: unknown): string =>
    text(inspected ? value : inspect(value, { breakLength: Number.POSITIVE_INFINITY, depth: 6 }));
  const compared = shown(expected) !== shown(actual);
  const frames = String(stack ?? '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  return {
    message: message === undefined ? text(thrown) : [name ?? 'Error', text(message)].filter(Boolean).join(': '),
    stack: text(frames.join('\n')),
    ...(compared && { expected: shown(expected), actual: shown(actual) }),
  };
}
