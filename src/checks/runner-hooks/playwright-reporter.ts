// A reporter for Playwright Test that writes a record. This file is bundled alone, and runs from the records' folder.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignoreErrors, type RecordedError, type RecordedTest, recordError, recordFile, writeRecord } from './record.ts';

interface TestError {
  message?: string;
  value?: string;
  stack?: string;
  location?: { file: string };
}

interface Test {
  expectedStatus: string;
  location: { file: string };
  results: { errors: TestError[] }[];
  outcome(): 'expected' | 'unexpected' | 'flaky' | 'skipped';
  /** The root, the project, the file, the suites and the test. */
  titlePath(): string[];
}

const STATUSES = { expected: 'passed', unexpected: 'failed', flaky: 'flaky', skipped: 'skipped' } as const;

function toRecordedError({ message, value, stack }: TestError): RecordedError {
  return recordError({ name: '', message: message ?? value ?? '', stack }, true);
}

function toRecordedTest(test: Test): RecordedTest {
  const [, project, , ...names] = test.titlePath();
  const outcome = test.outcome();
  const status = outcome === 'expected' && test.expectedStatus !== 'passed' ? 'skipped' : STATUSES[outcome];
  const errors = test.results.at(-1)?.errors ?? [];
  // After a timeout, the second error says where the test was waiting.
  const error = errors.find(({ location }) => location) ?? errors[0];
  return { file: test.location.file, project, names, status, error: error && toRecordedError(error) };
}

export default class PawlReporter {
  readonly #file = recordFile(path.dirname(fileURLToPath(import.meta.url)), 'record');
  readonly #errors: TestError[] = [];
  #run: { maxFailures: number; suite: { allTests(): Test[] } } | undefined;

  constructor() {
    // A run of Playwright that a test starts must not be recorded.
    delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin({ maxFailures }: { maxFailures: number }, suite: { allTests(): Test[] }): void {
    this.#run = { maxFailures, suite };
  }

  onError(error: TestError): void {
    this.#errors.push(error);
  }

  onEnd(): void {
    ignoreErrors(() => {
      const broken = this.#errors.map(
        (error): RecordedTest => ({
          file: error.location?.file,
          names: [],
          status: 'broken',
          error: toRecordedError(error),
        }),
      );
      const tests = [...(this.#run?.suite.allTests() ?? []).map(toRecordedTest), ...broken];
      writeRecord(this.#file, { runner: 'playwright', finished: true, bails: Boolean(this.#run?.maxFailures), tests });
    });
  }
}
