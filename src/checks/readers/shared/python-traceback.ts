import { dedent } from '../../parse/block.ts';
import type { FailureDetails } from '../../parse/collector.ts';
import { findComparedValues } from '../../parse/comparison.ts';
import type { ToolContext } from '../../parse/log-reader.ts';

/** A frame in pytest's long or short style, or in Python's own. */
const FRAME = /^(?:([^\s>E].{0,500}?\.\w+):(\d{1,9}):(?: |$)|(?:E)? +File "(.{1,500}?)", line (\d{1,9}))/;

/** Reads a traceback. The location is the last frame in the test's own file, or else the last in the project. */
export function parseTraceback(
  lines: readonly string[],
  tool: ToolContext,
  testFile: string | undefined,
): FailureDetails {
  const locations = lines.flatMap((line) => {
    const [, short, shortLine, native, nativeLine] = FRAME.exec(line) ?? [];
    const file = (short ?? native) && tool.find(short ?? native ?? '');
    return file ? { file, line: Number(shortLine ?? nativeLine) } : [];
  });
  const origin = locations.at(-1);
  const location = locations.findLast(({ file }) => file === testFile) ?? origin ?? { file: testFile };
  const marked = lines.filter((line) => /^E(?: |$)/.test(line)).map((line) => line.slice(1));
  const messageLines =
    marked.length > 0 ? marked : lines.filter((line) => /^\S/.test(line) && !FRAME.test(line)).slice(-3);
  const thrownAt = origin && origin.file !== location.file ? `\nat ${origin.file}:${origin.line}` : '';
  return { ...location, message: dedent(messageLines) + thrownAt, ...findComparedValues(messageLines) };
}
