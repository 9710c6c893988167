import path from 'node:path';
import { dedent, FailureLines } from '../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS } from '../parse/collector.ts';
import { findComparedValues } from '../parse/comparison.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { readDiagnostics } from './diagnostics.ts';

const RESULT = /^\s*--- (PASS|FAIL|SKIP): (\S+) \(\d[\d.]*s\)$/;
const TEST_START = /^=== (?:RUN|CONT|NAME) +(\S+)$/;
const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(?:\t| \[)(.*)$/;
const LOGGED = /^\s+([^\s:]+\.go):(\d{1,9}):(?: |$)(.*)$/;
const STATUS = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;
const MAX_PACKAGES = 1000;

/** The output of one package's tests. The package's name is printed last. */
interface Run {
  results: { name: string; status: 'passed' | 'failed' | 'skipped' }[];
  logs: Map<string, FailureLines>;
  currentTest?: string;
  verbose: boolean;
  crash?: FailureLines;
}

/** `go test`, plain, with -v or with -json. */
export function readGoTest(tool: ToolContext): LogReader {
  const runs = new Map<string, Run>();
  const builds = readDiagnostics(tool);
  const take = (source: string, text: string): void => {
    let run = runs.get(source);
    if (!run && runs.size < MAX_PACKAGES && /^(?:=== |\s*--- |ok |FAIL|\? |panic: )/.test(text)) {
      run = { results: [], logs: new Map(), verbose: false };
      runs.set(source, run);
    }
    if (!run) return;
    const summary = PACKAGE.exec(text);
    if (summary) {
      recordRun(run, summary, tool);
      runs.delete(source);
    } else readLine(run, text);
  };
  return {
    line(text: string): void {
      const event = text.startsWith('{"') && text.includes('"Action":') ? parseEvent(text) : undefined;
      if (!event) take('', text);
      else if (event.Action === 'build-output') builds.line(event.Output.trimEnd());
      else take(String(event.Package), event.Output.trimEnd());
    },
    end: builds.end,
  };
}

function parseEvent(text: string): { Action: unknown; Package: unknown; Output: string } | undefined {
  try {
    const event = JSON.parse(text);
    return { ...event, Output: typeof event.Output === 'string' ? event.Output : '' };
  } catch {
    return undefined;
  }
}

function readLine(run: Run, text: string): void {
  const startedTest = TEST_START.exec(text)?.[1];
  const result = RESULT.exec(text);
  if (startedTest) {
    run.currentTest = startedTest;
    run.verbose = true;
  } else if (result) {
    const name = result[2] as string;
    const status = STATUS[result[1] as keyof typeof STATUS];
    if (run.results.length < 2 * MAX_TESTS) run.results.push({ name, status });
    if (status !== 'failed') run.logs.delete(name);
    run.currentTest = status === 'failed' ? name : undefined;
  } else if (run.crash || /^(?:panic|fatal error): /.test(text)) {
    run.crash ??= new FailureLines();
    run.crash.add(text);
  } else if (run.currentTest && /^\s|^(?:got|want):$/.test(text) && run.logs.size < 10 * MAX_FINDINGS) {
    const log = run.logs.get(run.currentTest) ?? new FailureLines();
    run.logs.set(run.currentTest, log);
    log.add(text);
  }
}

function recordRun(run: Run, [, word, group = '', rest = '']: RegExpExecArray, tool: ToolContext): void {
  const results = tool.open('go test');
  const failed = run.results.filter(({ status }) => status === 'failed');
  const parentOf = ({ name }: { name: string }): string => name.slice(0, Math.max(0, name.lastIndexOf('/')));
  const parents = new Set(run.results.map(parentOf));
  const failedBelow = new Set(failed.map(parentOf));
  for (const { name, status } of run.results) {
    const test = { name: name.replaceAll('/', ' > '), group };
    const log = run.logs.get(name)?.lines ?? [];
    // A parent test fails whenever a subtest fails. The parent is listed only when it fails by itself.
    if (status !== 'failed') {
      if (!parents.has(name)) results.addTest(test, status);
    } else if (!failedBelow.has(name)) {
      results.addFailed(test, () =>
        run.crash && name === run.currentTest ? describePanic(run.crash, tool) : describeFailure(log, group, tool),
      );
    }
  }
  // A panic ends the whole package, so it is never just one test's failure.
  if (run.crash) results.addFinding('load', describePanic(run.crash, tool));
  else if (word === 'FAIL' && failed.length === 0 && !/(?:build|setup) failed/.test(rest)) {
    const log = dedent(run.logs.get(run.currentTest ?? '')?.lines ?? []);
    results.addFinding('load', {
      message: `${group} failed outside any test, or in ${run.currentTest ?? 'its set-up'}.\n${log}`,
    });
  }
  const ranSome = word !== '?   ' && !/no tests to run|failed\]/.test(rest);
  if (!run.verbose && ranSome) results.unnamed = 0;
  results.close();
}

/**
 * Go prints log lines and errors alike. Use the first line that compares two values, or else the last line, which is
 * most often the error.
 */
function describeFailure(log: string[], importPath: string, tool: ToolContext): FailureDetails {
  const entries = log.flatMap((line, at) => (LOGGED.test(line) ? at : []));
  const compares = (at: number): boolean => findComparedValues([log[at] ?? '']).expected !== undefined;
  const at = entries.find(compares) ?? entries.at(-1) ?? 0;
  const [, name, line] = LOGGED.exec(log[at] ?? '') ?? [];
  const messageLines = log.map((text) => LOGGED.exec(text)?.[3] ?? text.trim());
  return {
    file: name && findFile(name, importPath, tool),
    line: Number(line),
    message: dedent(messageLines.slice(Math.max(0, at - 3))),
    ...findComparedValues(messageLines.slice(at)),
  };
}

/** Go prints only the file's name. Choose the file whose folder best matches the end of the package's import path. */
function findFile(name: string, importPath: string, tool: ToolContext): string | undefined {
  if (path.isAbsolute(name)) return tool.locate(name);
  const shared = (file: string): number => {
    const folders = path.dirname(file).split('/').reverse();
    const parts = importPath.split('/').reverse();
    const differs = folders.findIndex((folder, at) => folder !== parts[at]);
    return differs === -1 ? folders.length : differs;
  };
  return tool.paths.endingIn(name).toSorted((a, b) => shared(b) - shared(a))[0];
}

function describePanic(crash: FailureLines, tool: ToolContext): FailureDetails {
  const { lines } = crash;
  const locations = lines.flatMap((text) => {
    const [, printed, line] = /^\t(\/.*\.go):(\d{1,9})\b/.exec(text) ?? [];
    const file = printed && tool.locate(printed);
    return file ? { file, line: Number(line) } : [];
  });
  const location = locations.find(({ file }) => file.endsWith('_test.go')) ?? locations[0];
  const origin = locations[0] && locations[0] !== location ? `\nat ${locations[0].file}:${locations[0].line}` : '';
  const stack = lines.findIndex((text) => text.startsWith('goroutine '));
  return { ...location, message: dedent(lines.slice(0, stack === -1 ? 5 : stack)) + origin };
}
