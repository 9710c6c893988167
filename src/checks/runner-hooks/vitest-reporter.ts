// A Vitest reporter that writes a record. This file is bundled alone, and runs from the records' folder.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignoreErrors, type RecordedError, type RecordedTest, recordError, recordFile, writeRecord } from './record.ts';

interface Task {
  name: string;
  filepath?: string;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[]; retryCount?: number };
}

interface VitestError {
  stacks?: { file: string; line: number; column: number }[];
  VITEST_TEST_PATH?: string;
}

/** Prefers `stacks`, because source maps have been applied to it. They may not have been applied to `stack`. */
function toRecordedError(thrown: unknown): RecordedError {
  const { stacks = [] } = Object(thrown) as VitestError;
  const mapped = stacks.map(({ file, line, column }) => `at ${file}:${line}:${column}`).join('\n');
  const error = recordError(thrown, true);
  return { ...error, stack: mapped || error.stack };
}

function collectTests({ tasks, result }: Task, file: string | undefined, names: string[]): RecordedTest[] {
  const [thrown] = result?.errors ?? [];
  const error = thrown === undefined ? undefined : toRecordedError(thrown);
  if (tasks) {
    const own: RecordedTest[] = error ? [{ file, names, status: 'broken', error }] : [];
    return [...own, ...tasks.flatMap((task) => collectTests(task, file, [...names, task.name]))];
  }
  if (result?.state === 'fail') return [{ file, names, status: 'failed', error }];
  if (result?.state === 'pass') return [{ file, names, status: result.retryCount ? 'flaky' : 'passed' }];
  return [{ file, names, status: 'skipped' }];
}

export default class PawlReporter {
  file: string = recordFile(path.dirname(fileURLToPath(import.meta.url)), 'record');

  bails = false;

  onInit({ config }: { config: { bail?: number } }): void {
    this.bails = Boolean(config.bail);
  }

  /** Vitest 3 and later. */
  onTestRunEnd(modules: { task: Task }[], errors: unknown[]): void {
    ignoreErrors(() =>
      this.#write(
        modules.map(({ task }) => task),
        errors,
      ),
    );
  }

  onFinished(files: Task[] = [], errors: unknown[] = []): void {
    ignoreErrors(() => this.#write(files, errors));
  }

  #write(files: Task[], errors: unknown[]): void {
    const stray = errors.map(
      (thrown): RecordedTest => ({
        file: (Object(thrown) as VitestError).VITEST_TEST_PATH,
        names: ['Unhandled error'],
        status: 'broken',
        error: toRecordedError(thrown),
      }),
    );
    const tests = files.flatMap((file) => collectTests(file, file.filepath, []));
    writeRecord(this.file, { runner: 'vitest', finished: true, bails: this.bails, tests: [...tests, ...stray] });
  }
}
