import fs from 'node:fs';
import { splitLines } from '../../process/lines.ts';

const buffer = Buffer.allocUnsafe(64 * 1024);

/**
 * Returns a function that calls `onLine` for each line added since its last call. Reading stops when `wanted` is false.
 */
export function followLines(
  file: string,
  maxBytes: number,
  onLine: (line: Buffer) => void,
  wanted: () => boolean = () => true,
): () => void {
  const lines = splitLines(maxBytes, onLine);
  let position = 0;
  return (): void => {
    while (wanted()) {
      const size = readAt(file, position);
      if (size === 0) break;
      position += size;
      lines.write(buffer.subarray(0, size));
    }
  };
}

/** Like `followLines`, for files that appear as an agent works. `listFiles` is asked at each call. */
export function followFiles(listFiles: () => string[], maxBytes: number, onLine: (line: Buffer) => void): () => void {
  const tails = new Map<string, () => void>();
  return (): void => {
    for (const file of listFiles()) {
      if (!tails.has(file)) tails.set(file, followLines(file, maxBytes, onLine));
    }
    for (const readNew of tails.values()) readNew();
  };
}

/** A file that has been archived or deleted reads as empty. */
function readAt(file: string, position: number): number {
  let fd: number | undefined;
  try {
    fd = fs.openSync(file, 'r');
    return fs.readSync(fd, buffer, 0, buffer.length, position);
  } catch {
    return 0;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
