import { dedent } from './block.ts';
import type { FailureDetails } from './collector.ts';
import { findComparedValues } from './comparison.ts';
import type { ToolContext } from './log-reader.ts';

export type SourceLocation = Pick<FailureDetails, 'file' | 'line'>;

const FRAME = /^\s*(?:at (?:.*[\d)]|async .*)(?: \{|,)?|❯ .*:\d+)$/;
/** Source shown around a failure, and what Node prints around an uncaught error. */
const DECORATION = /^\s*(?:(?:> *)?\d+ ?\||\| *\^|\^+$|Node\.js v\d|node:internal\/|throw err;$|at <Jasmine>$)/;

/** The location that a JavaScript frame or a bare `file:line:column` names, if it is in the project's own code. */
export function parseFrame(frame: string, tool: ToolContext): SourceLocation | undefined {
  const text = frame.trim().replace(/ \{$/, '');
  const position = /:(\d{1,9})(?::\d{1,9})?\)?$/.exec(text);
  if (!position) return undefined;
  let printed = text.slice(0, position.index).replace(/^(?:at (?:async )?|❯ )/, '');
  if (text.endsWith(')')) printed = printed.slice(printed.indexOf('(') + 1);
  else if (text.startsWith('❯')) printed = withoutFunction(printed, tool);
  const file = tool.locate(printed);
  const real = file && (/^(?:\/|file:)/.test(printed) || tool.paths.exists(file));
  return real ? { file, line: Number(position[1]) } : undefined;
}

/** Vitest separates a function's name from the path with only a space, and a path may contain spaces too. */
function withoutFunction(printed: string, tool: ToolContext): string {
  return tool.find(printed) ? printed : printed.slice(printed.indexOf(' ') + 1);
}

/**
 * The innermost frame in the test's own file, which is the assertion or the call that threw. If there is none, the
 * innermost frame in the project.
 */
export function findLocation(frames: readonly string[], tool: ToolContext, testFile?: string): SourceLocation {
  const locations = frames.slice(0, 60).flatMap((frame) => parseFrame(frame, tool) ?? []);
  return locations.find((location) => location.file === testFile) ?? locations[0] ?? { file: testFile };
}

/** Reads a JavaScript error as it is printed: a message, then frames. */
export function parseThrownError(lines: readonly string[], tool: ToolContext, testFile?: string): FailureDetails {
  const frames = lines.filter((line) => FRAME.test(line));
  const first = lines.findIndex((line) => FRAME.test(line));
  const messageLines = (first === -1 ? lines : lines.slice(0, first)).filter((line) => !DECORATION.test(line));
  const location = findLocation(frames, tool, testFile);
  const origin = findLocation(frames, tool);
  const thrownAt = origin.line && origin.file !== location.file ? `\nat ${origin.file}:${origin.line}` : '';
  return { ...location, message: dedent(messageLines) + thrownAt, ...findComparedValues(messageLines) };
}

/** Reads what a test file printed when it crashed. The finding is about that file, wherever the error was thrown. */
export function parseCrash(lines: readonly string[], tool: ToolContext, testFile: string | undefined): FailureDetails {
  const thrown = lines.findLastIndex((line) => /^\w*(?:Error|Exception)\b/.test(line));
  if (thrown === -1) return { file: testFile, message: parseThrownError(lines.slice(-12), tool, testFile).message };
  // Node prints the location of a syntax error above the message, and not in a frame.
  const above = lines.slice(Math.max(0, thrown - 5), thrown).filter((line) => /^(?:\/|file:).*:\d+$/.test(line));
  const details = parseThrownError([...lines.slice(thrown), ...above.map((line) => `at ${line}`)], tool, testFile);
  return inTestFile(details, testFile);
}

/** Places a failure that kept a file's tests from running in that file, and names where it was thrown. */
export function inTestFile(details: FailureDetails, testFile: string | undefined): FailureDetails {
  if (!testFile || details.file === testFile) return details;
  if (!details.file) return { ...details, file: testFile };
  return { file: testFile, message: `${details.message}\nat ${details.file}:${details.line}` };
}
