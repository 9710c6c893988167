import { createRequire } from 'node:module';
import { ignoreErrors, type RecordedTest, type RunRecord, recordError, recordFile, writeRecord } from './record.ts';

interface Result {
  description: string;
  fullName: string;
  /** Jasmine 5 and later. */
  filename?: string;
  status?: string;
  failedExpectations?: { message?: string; stack?: string }[];
}

interface Runner {
  addReporter(reporter: object): void;
  env?: { configuration(): { stopOnSpecFailure?: boolean } };
}

/** Adds a reporter to Jasmine's runner, whether that runs the specs itself or in parallel. */
export function addJasmineReporter(program: string): void {
  const load = createRequire(program);
  const record: RunRecord = { runner: 'jasmine', finished: false, tests: [] };
  const file = recordFile(__dirname, 'record');
  const attachBefore = (module: string, method: string): void => {
    const { prototype } = load(module);
    const original = prototype[method];
    prototype[method] = function (this: Runner, ...args: unknown[]): Promise<unknown> {
      ignoreErrors(() => {
        this.addReporter(createReporter(record));
        process.on('exit', () => writeRecord(file, record));
        record.bails = this.env?.configuration().stopOnSpecFailure;
      });
      return Promise.resolve(original.apply(this, args)).catch((thrown) => {
        record.tests.push({ names: [], status: 'broken', error: recordError(thrown, true) });
        record.finished = true;
        throw thrown;
      });
    };
  };
  // The specs load after the helpers, and a helper often removes all reporters before it adds its own.
  attachBefore('../lib/jasmine', 'loadSpecs');
  attachBefore('../lib/parallel_runner', 'execute');
}

function createReporter(record: RunRecord): object {
  const suites = new Map<string, string[]>();
  const namesOf = ({ description, fullName }: Result): string[] => {
    const parent = fullName.slice(0, Math.max(0, fullName.length - description.length - 1));
    return [...(suites.get(parent) ?? []), description];
  };
  const add = (result: Partial<Result>, names: string[], status: RecordedTest['status']): void => {
    const [failure] = result.failedExpectations ?? [];
    const error = failure && recordError({ name: '', message: failure.message, stack: failure.stack }, true);
    if (error || status !== 'broken') record.tests.push({ file: result.filename, names, status, error });
  };
  return {
    reporterCapabilities: { parallel: true },
    suiteStarted: (suite: Result): void => ignoreErrors(() => suites.set(suite.fullName, namesOf(suite))),
    suiteDone: (suite: Result): void => ignoreErrors(() => add(suite, namesOf(suite), 'broken')),
    specDone(spec: Result): void {
      const status = spec.status === 'passed' || spec.status === 'failed' ? spec.status : 'skipped';
      ignoreErrors(() => add(spec, namesOf(spec), status));
    },
    jasmineDone(run: Partial<Result>): void {
      ignoreErrors(() => add(run, [], 'broken'));
      record.finished = true;
    },
  };
}
