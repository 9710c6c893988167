import { paragraph } from './block.ts';
import type { Fault } from './collector.ts';
import { comparisonIn } from './comparison.ts';
import type { Site } from './log-reader.ts';

export type Place = Pick<Fault, 'file' | 'line'>;

const FRAME = /^\s*(?:at (?:.*[\d)]|async .*)(?: \{|,)?|❯ .*:\d+)$/;
/** Source shown around a failure, and what Node prints around an uncaught error. */
const DECORATION = /^\s*(?:(?:> *)?\d+ ?\||\| *\^|\^+$|Node\.js v\d|node:internal\/|throw err;$)/;

/** The location that a JavaScript frame or a bare `file:line:column` names, if it is in the project's own code. */
export function placeOf(frame: string, site: Site): Place | undefined {
  const text = frame.trim().replace(/ \{$/, '');
  const position = /:(\d{1,9})(?::\d{1,9})?\)?$/.exec(text);
  if (!position) return undefined;
  let printed = text.slice(0, position.index).replace(/^(?:at (?:async )?|❯ )/, '');
  if (text.endsWith(')')) printed = printed.slice(printed.indexOf('(') + 1);
  else if (text.startsWith('❯')) printed = withoutFunction(printed, site);
  const file = site.locate(printed);
  const real = file && (/^(?:\/|file:)/.test(printed) || site.places.exists(file));
  return real ? { file, line: Number(position[1]) } : undefined;
}

/** Vitest separates a function's name from the path with only a space, and a path may contain spaces too. */
function withoutFunction(printed: string, site: Site): string {
  return site.find(printed) ? printed : printed.slice(printed.indexOf(' ') + 1);
}

/**
 * The innermost frame in the test's own file, which is the assertion or the call that threw. If there is none, the
 * innermost frame in the project.
 */
export function placeIn(frames: readonly string[], site: Site, testFile?: string): Place {
  const places = frames.slice(0, 60).flatMap((frame) => placeOf(frame, site) ?? []);
  return places.find((place) => place.file === testFile) ?? places[0] ?? { file: testFile };
}

/** Reads a JavaScript error as it is printed: a message, then frames. */
export function thrownFault(lines: readonly string[], site: Site, testFile?: string): Fault {
  const frames = lines.filter((line) => FRAME.test(line));
  const first = lines.findIndex((line) => FRAME.test(line));
  const said = (first === -1 ? lines : lines.slice(0, first)).filter((line) => !DECORATION.test(line));
  const place = placeIn(frames, site, testFile);
  const origin = placeIn(frames, site);
  const thrownAt = origin.line && origin.file !== place.file ? `\nat ${origin.file}:${origin.line}` : '';
  return { ...place, message: paragraph(said) + thrownAt, ...comparisonIn(said) };
}

/** Reads what a test file printed when it crashed. The finding is about that file, wherever the error was thrown. */
export function crashFault(lines: readonly string[], site: Site, testFile: string | undefined): Fault {
  const thrown = lines.findLastIndex((line) => /^\w*(?:Error|Exception)\b/.test(line));
  if (thrown === -1) return { file: testFile, message: thrownFault(lines.slice(-12), site, testFile).message };
  // Node prints the location of a syntax error above the message, and not in a frame.
  const above = lines.slice(Math.max(0, thrown - 5), thrown).filter((line) => /^(?:\/|file:).*:\d+$/.test(line));
  const fault = thrownFault([...lines.slice(thrown), ...above.map((line) => `at ${line}`)], site, testFile);
  if (!testFile || fault.file === testFile) return fault;
  return { file: testFile, message: `${fault.message}\nat ${fault.file}:${fault.line}` };
}
