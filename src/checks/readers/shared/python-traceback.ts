import { paragraph } from '../../parse/block.ts';
import type { Fault } from '../../parse/collector.ts';
import { comparisonIn } from '../../parse/comparison.ts';
import type { Site } from '../../parse/log-reader.ts';

/** A frame in pytest's long or short style, or in Python's own. */
const FRAME = /^(?:([^\s>E].{0,500}?\.\w+):(\d{1,9}):(?: |$)|(?:E)? +File "(.{1,500}?)", line (\d{1,9}))/;

/** Reads a traceback. The location is the last frame in the test's own file, or else the last in the project. */
export function pythonFault(lines: readonly string[], site: Site, testFile: string | undefined): Fault {
  const places = lines.flatMap((line) => {
    const [, short, shortLine, native, nativeLine] = FRAME.exec(line) ?? [];
    const file = (short ?? native) && site.find(short ?? native ?? '');
    return file ? { file, line: Number(shortLine ?? nativeLine) } : [];
  });
  const origin = places.at(-1);
  const place = places.findLast(({ file }) => file === testFile) ?? origin ?? { file: testFile };
  const marked = lines.filter((line) => /^E(?: |$)/.test(line)).map((line) => line.slice(1));
  const said = marked.length > 0 ? marked : lines.filter((line) => /^\S/.test(line) && !FRAME.test(line)).slice(-3);
  const thrownAt = origin && origin.file !== place.file ? `\nat ${origin.file}:${origin.line}` : '';
  return { ...place, message: paragraph(said) + thrownAt, ...comparisonIn(said) };
}
