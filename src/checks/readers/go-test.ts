import path from 'node:path';
import { Block, paragraph } from '../parse/block.ts';
import { type Fault, MOST_FINDINGS, MOST_TESTS } from '../parse/collector.ts';
import { comparisonIn } from '../parse/comparison.ts';
import type { LogReader, Site } from '../parse/log-reader.ts';
import { readDiagnostics } from './diagnostics.ts';

const RESULT = /^\s*--- (PASS|FAIL|SKIP): (\S+) \(\d[\d.]*s\)$/;
const SPEAKER = /^=== (?:RUN|CONT|NAME) +(\S+)$/;
const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(?:\t| \[)(.*)$/;
const LOGGED = /^\s+([^\s:]+\.go):(\d{1,9}):(?: |$)(.*)$/;
const STATUS = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;
const MOST_PACKAGES = 1000;

/** The output of one package's tests. The package's name is printed last. */
interface Run {
  results: { name: string; status: 'passed' | 'failed' | 'skipped' }[];
  logs: Map<string, Block>;
  speaker?: string;
  verbose: boolean;
  crash?: Block;
}

/** `go test`, plain, with -v or with -json. */
export function readGoTest(site: Site): LogReader {
  const runs = new Map<string, Run>();
  const builds = readDiagnostics(site);
  const take = (source: string, text: string): void => {
    let run = runs.get(source);
    if (!run && runs.size < MOST_PACKAGES && /^(?:=== |\s*--- |ok |FAIL|\? |panic: )/.test(text)) {
      run = { results: [], logs: new Map(), verbose: false };
      runs.set(source, run);
    }
    if (!run) return;
    const verdict = PACKAGE.exec(text);
    if (verdict) {
      enterRun(run, verdict, site);
      runs.delete(source);
    } else listen(run, text);
  };
  return {
    line(text: string): void {
      const event = text.startsWith('{"') && text.includes('"Action":') ? eventIn(text) : undefined;
      if (!event) take('', text);
      else if (event.Action === 'build-output') builds.line(event.Output.trimEnd());
      else take(String(event.Package), event.Output.trimEnd());
    },
    end: builds.end,
  };
}

function eventIn(text: string): { Action: unknown; Package: unknown; Output: string } | undefined {
  try {
    const event = JSON.parse(text);
    return { ...event, Output: typeof event.Output === 'string' ? event.Output : '' };
  } catch {
    return undefined;
  }
}

function listen(run: Run, text: string): void {
  const speaker = SPEAKER.exec(text)?.[1];
  const result = RESULT.exec(text);
  if (speaker) {
    run.speaker = speaker;
    run.verbose = true;
  } else if (result) {
    const name = result[2] as string;
    const status = STATUS[result[1] as keyof typeof STATUS];
    if (run.results.length < 2 * MOST_TESTS) run.results.push({ name, status });
    if (status !== 'failed') run.logs.delete(name);
    run.speaker = status === 'failed' ? name : undefined;
  } else if (run.crash || /^(?:panic|fatal error): /.test(text)) {
    run.crash ??= new Block();
    run.crash.add(text);
  } else if (run.speaker && /^\s|^(?:got|want):$/.test(text) && run.logs.size < 10 * MOST_FINDINGS) {
    const log = run.logs.get(run.speaker) ?? new Block();
    run.logs.set(run.speaker, log);
    log.add(text);
  }
}

function enterRun(run: Run, [, word, group = '', rest = '']: RegExpExecArray, site: Site): void {
  const account = site.open('go test');
  const failed = run.results.filter(({ status }) => status === 'failed');
  const parentOf = ({ name }: { name: string }): string => name.slice(0, Math.max(0, name.lastIndexOf('/')));
  const parents = new Set(run.results.map(parentOf));
  const failedBelow = new Set(failed.map(parentOf));
  for (const { name, status } of run.results) {
    const test = { name: name.replaceAll('/', ' > '), group };
    const log = run.logs.get(name)?.lines ?? [];
    // A parent test fails whenever a subtest fails. The parent is listed only when it fails by itself.
    if (status !== 'failed') {
      if (!parents.has(name)) account.list(test, status);
    } else if (!failedBelow.has(name)) {
      account.fail(test, () =>
        run.crash && name === run.speaker ? crashOf(run.crash, site) : faultOf(log, group, site),
      );
    }
  }
  // A panic ends the whole package, so it is never just one test's failure.
  if (run.crash) account.note('load', crashOf(run.crash, site));
  else if (word === 'FAIL' && failed.length === 0 && !/(?:build|setup) failed/.test(rest)) {
    const log = paragraph(run.logs.get(run.speaker ?? '')?.lines ?? []);
    account.note('load', {
      message: `${group} failed outside any test, or in ${run.speaker ?? 'its set-up'}.\n${log}`,
    });
  }
  const ranSome = word !== '?   ' && !/no tests to run|failed\]/.test(rest);
  if (!run.verbose && ranSome) account.unnamed = 0;
  account.close();
}

/**
 * Go prints log lines and errors alike. Use the first line that compares two values, or else the last line, which is
 * most often the error.
 */
function faultOf(log: string[], importPath: string, site: Site): Fault {
  const entries = log.flatMap((line, at) => (LOGGED.test(line) ? at : []));
  const compares = (at: number): boolean => comparisonIn([log[at] ?? '']).expected !== undefined;
  const at = entries.find(compares) ?? entries.at(-1) ?? 0;
  const [, name, line] = LOGGED.exec(log[at] ?? '') ?? [];
  const said = log.map((text) => LOGGED.exec(text)?.[3] ?? text.trim());
  return {
    file: name && fileOf(name, importPath, site),
    line: Number(line),
    message: paragraph(said.slice(Math.max(0, at - 3))),
    ...comparisonIn(said.slice(at)),
  };
}

/** Go prints only the file's name. Choose the file whose folder best matches the end of the package's import path. */
function fileOf(name: string, importPath: string, site: Site): string | undefined {
  if (path.isAbsolute(name)) return site.locate(name);
  const shared = (file: string): number => {
    const folders = path.dirname(file).split('/').reverse();
    const parts = importPath.split('/').reverse();
    const differs = folders.findIndex((folder, at) => folder !== parts[at]);
    return differs === -1 ? folders.length : differs;
  };
  return site.places.endingIn(name).toSorted((a, b) => shared(b) - shared(a))[0];
}

function crashOf(crash: Block, site: Site): Fault {
  const { lines } = crash;
  const places = lines.flatMap((text) => {
    const [, printed, line] = /^\t(\/.*\.go):(\d{1,9})\b/.exec(text) ?? [];
    const file = printed && site.locate(printed);
    return file ? { file, line: Number(line) } : [];
  });
  const place = places.find(({ file }) => file.endsWith('_test.go')) ?? places[0];
  const origin = places[0] && places[0] !== place ? `\nat ${places[0].file}:${places[0].line}` : '';
  const stack = lines.findIndex((text) => text.startsWith('goroutine '));
  return { ...place, message: paragraph(lines.slice(0, stack === -1 ? 5 : stack)) + origin };
}
