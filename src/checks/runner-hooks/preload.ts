// Node loads this file before every program that a check starts. In Vitest, Jest and Mocha it makes the runner write a
// record of the results, in addition to the usual output. The file is bundled alone, and runs from the records' folder.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { type RecordedTest, type RunRecord, recordError, recordFile, writeRecord } from './record.ts';

/**
 * Removes this file from NODE_OPTIONS. The tests then get their usual environment, and a runner that a test starts is
 * not recorded.
 */
function removePreload(): void {
  const rest = process.env.NODE_OPTIONS?.replace(`--require=${JSON.stringify(__filename)}`, '').trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

function hasArgument(pattern: RegExp): boolean {
  return process.argv.slice(2).some((word) => pattern.test(word));
}

function addFlags(...flags: string[]): void {
  const end = process.argv.indexOf('--');
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...flags);
}

function jest(): void {
  removePreload();
  if (hasArgument(/^--(json|outputFile|listTests|showConfig|watch|help|version)/)) return;
  addFlags('--json', `--outputFile=${recordFile(__dirname, 'jest')}`);
}

function vitest(): void {
  removePreload();
  if (hasArgument(/^(list|bench|init|--help|--version)$/)) return;
  const ours = `--reporter=${path.join(__dirname, 'vitest-reporter.mjs')}`;
  if (hasArgument(/^--reporter/)) addFlags(ours);
  // A flag would replace the reporters in the user's configuration, and a later command may need their files.
  else if (!configuresReporters()) addFlags('--reporter=default', ours);
}

function configuresReporters(): boolean {
  const named = process.argv.flatMap((word, at) =>
    /^(-c|--config)$/.test(word) ? (process.argv[at + 1] ?? []) : (/^--config=(.+)/.exec(word)?.[1] ?? []),
  );
  const usual = fs.readdirSync('.').filter((name) => /^vite(st)?\.config\./.test(name));
  return [...named, ...usual].some((file) => /\breporters\b/.test(fs.readFileSync(file, 'utf8')));
}

interface MochaTest {
  type: string;
  file?: string;
  parent?: { file?: string };
  titlePath(): string[];
  currentRetry(): number;
}

function mocha(program: string): void {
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
      removePreload();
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

/** Ignores errors. If recording fails, the check still runs as usual, and pawl reads its log instead. */
function ignoreErrors(work: () => void): void {
  try {
    work();
  } catch {}
}

const RUNNERS: readonly (readonly [RegExp, (program: string) => void])[] = [
  [/\/vitest\/vitest\.mjs$/, vitest],
  [/\/jest(-cli)?\/bin\/jest\.js$/, jest],
  [/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli(\.js)?)$/, mocha],
];

if (isMainThread && /vitest|jest|mocha/.test(process.argv[1] ?? '')) {
  ignoreErrors(() => {
    const program = createRequire(__filename).resolve(process.argv[1] as string);
    RUNNERS.find(([pattern]) => pattern.test(program))?.[1](program);
  });
}
