import { createRequire } from 'node:module';
import { ignoreErrors, type RecordedTest, type RunRecord, recordError, recordFile, writeRecord } from './record.ts';

interface MochaTest {
  type: string;
  file?: string;
  parent?: { file?: string };
  titlePath(): string[];
  currentRetry(): number;
}

/** Mocha takes only one reporter, so this listens to the events of its outermost runner. */
export function listenToMocha(program: string, onStart: () => void): void {
  const { prototype } = createRequire(program)('mocha').Runner;
  const { emit } = prototype;
  const file = recordFile(__dirname, 'record');
  const record: RunRecord = { runner: 'mocha', finished: false, tests: [] };
  let outermost: { suite: { bail(): boolean }; isParallelMode?(): boolean } | undefined;
  const add = (test: MochaTest, status: RecordedTest['status'], error?: RecordedTest['error']): void => {
    record.tests.push({ file: test.file ?? test.parent?.file, names: test.titlePath(), status, error });
  };
  const listeners: Record<string, (test: MochaTest, error: unknown) => void> = {
    start(): void {
      onStart();
      process.on('exit', () => writeRecord(file, record));
    },
    pass: (test) => add(test, test.currentRetry() > 0 ? 'flaky' : 'passed'),
    pending: (test) => add(test, 'skipped'),
    fail: (test, error) =>
      add(test, test.type === 'hook' ? 'broken' : 'failed', recordError(error, Boolean(outermost?.isParallelMode?.()))),
    end(): void {
      record.finished = true;
      record.bails = outermost?.suite.bail();
    },
  };
  prototype.emit = function (event: string, ...args: [MochaTest, unknown]): boolean {
    outermost ??= this;
    if (this === outermost) ignoreErrors(() => listeners[event]?.(...args));
    return emit.call(this, event, ...args);
  };
}
