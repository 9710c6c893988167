// The record that pawl's listeners write inside Vitest and Mocha. This file also runs in the user's test process.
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
  /** The names of the test's suites, and then the test's own name. */
  names: string[];
  /** `broken` is a failure outside any test, and `flaky` a pass after a retry. */
  status: 'passed' | 'flaky' | 'failed' | 'skipped' | 'broken';
  error?: RecordedError;
}

export interface RunRecord {
  runner: 'vitest' | 'jest' | 'mocha';
  /** The runner reached the end of its run. */
  finished: boolean;
  /** The runner was configured to stop at a failure. */
  bails?: boolean;
  tests: RecordedTest[];
}

const MAX_CHARACTERS = 6000;

/** A new name for a record, which sorts after those of earlier runs. */
export function recordFile(folder: string, kind: 'record' | 'jest'): string {
  return path.join(folder, `${Date.now()}-${process.pid}.${kind}.json`);
}

/** A record that cannot be written must not fail the user's tests. The log is read in its place. */
export function writeRecord(file: string, record: RunRecord): void {
  try {
    fs.writeFileSync(file, JSON.stringify(record));
  } catch {}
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
    message: message === undefined ? text(thrown) : `${name ?? 'Error'}: ${text(message)}`,
    stack: text(frames.join('\n')),
    ...(compared && { expected: shown(expected), actual: shown(actual) }),
  };
}
