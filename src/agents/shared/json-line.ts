// Parses a line of a CLI's stdout as a JSON message.
import { isTooDeep, TOO_DEEP } from '../../core/shared/nesting.ts';
import { formatBytes } from '../../core/shared/units.ts';

/** A longer line is logged in part and not read. */
export const LINE_BYTES = 4_000_000;

/** Returns `{}` for a line that is not a JSON object. `error` says why a line that looks like one cannot be read. */
export function parseLine(line: Buffer): { message?: Record<string, unknown>; error?: string } {
  const start = line.findIndex((byte) => byte > 0x20);
  if (line[start] !== 0x7b) return {};
  if (line.length >= LINE_BYTES) return { error: `is longer than ${formatBytes(LINE_BYTES)}, which is the limit` };
  try {
    const message = JSON.parse(line.toString());
    return isTooDeep(message) ? { error: TOO_DEEP } : { message };
  } catch {
    return {};
  }
}
