import type { FailureDetails, RunnerResults } from '../parse/collector.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';

/** Diagnostics that have their location and their message on one line. */
const ONE_LINE: readonly RegExp[] = [
  // tsc and MSBuild
  /^(?<file>[^\s(][^(]{0,500})\((?<line>\d{1,9}),\d+\): (?<text>(?:error|warning) .+)$/,
  // tsc --pretty, pyright
  /^ {0,2}(?<file>[^\s:][^:]{0,500}):(?<line>\d{1,9}):\d+ - (?<text>(?:error|warning)\b.+)$/,
  // gcc, clang, go, flake8 and most others
  /^(?:vet: )?(?<file>[^\s:][^:]{0,500}):(?<line>\d{1,9}):\d+: (?<text>.+)$/,
  // mypy, javac
  /^(?<file>[^\s:][^:]{0,500}):(?<line>\d{1,9}): (?<text>(?:error|warning): .+)$/,
  // Maven
  /^\[ERROR\] (?<file>\/[^:]{1,500}):\[(?<line>\d{1,9}),\d+\] (?<text>.+)$/,
  // Kotlin
  /^e: (?<file>file:\/\/[^:]{1,500}):(?<line>\d{1,9}):\d+ (?<text>.+)$/,
  // Biome
  /^(?<file>[^\s:][^:]{0,500}):(?<line>\d{1,9}):\d+ (?<text>(?:lint|assist|parse)\S*) .*━$/,
];

/** rustc and ruff print the location under the message. */
const ARROW = /^ *--> (?<file>[^:]{1,500}):(?<line>\d{1,9}):\d+$/;
/** ESLint gives the file once, above its rows. */
const ESLINT_ROW = /^ +(?<line>\d{1,9}):\d+ +(?<text>(?:error|warning) .+)$/;
const MAX_DETAILS = 4;

/** Reads the errors and warnings of compilers and linters. Only those in a file of the project count. */
export function readDiagnostics(tool: ToolContext): LogReader {
  const runs: { errors?: RunnerResults; warnings?: RunnerResults } = {};
  const seen = new Set<string>();
  let previous = '';
  let heading = '';
  let open: (FailureDetails & { details: number }) | undefined;

  const flush = (): void => {
    const key = `${open?.file}:${open?.line}:${open?.message}`;
    if (open && !seen.has(key) && !/^(?:note|help|info):/.test(open.message)) {
      const kind = /^warning\b/.test(open.message) ? 'warnings' : 'errors';
      runs[kind] ??= tool.open();
      runs[kind].onlyWarnings = kind === 'warnings';
      runs[kind].addFinding('diagnostic', open);
      if (seen.size < 10_000) seen.add(key);
    }
    open = undefined;
  };
  const begin = ({ file: printed = '', line, text = '' }: Record<string, string | undefined>): void => {
    flush();
    const file = tool.find(printed);
    if (!file) return;
    open = { file, line: Number(line), message: text.slice(0, 1000).replace(/ {2,}/g, ' '), details: 0 };
  };
  const placed = (text: string): Record<string, string | undefined> | undefined => {
    if (!/\d[:,)]/.test(text)) return undefined;
    const row = ESLINT_ROW.exec(text)?.groups;
    const arrow = ARROW.exec(text)?.groups;
    if (row) return { ...row, file: heading };
    if (arrow) return { ...arrow, text: previous };
    return ONE_LINE.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  };
  return {
    line(text: string): void {
      const found = placed(text);
      if (found) begin(found);
      else if (open && !/^[\s\d]/.test(text)) flush();
      else if (open) {
        // A detail is the text beside the `^^^` marker under the source, or an indented line that has no source code.
        const detail = (/^ +\| +\^+ (.+)/.exec(text) ?? /^ {2,}([A-Za-z][^|]*(?:'.*)?)$/.exec(text))?.[1];
        if (detail && open.details++ < MAX_DETAILS) open.message += `\n${detail.slice(0, 300)}`;
      }
      previous = text;
      if (/^\S/.test(text)) heading = text;
    },
    end: flush,
  };
}
