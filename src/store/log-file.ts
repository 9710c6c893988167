import fs from 'node:fs';
import { formatBytes } from '../core/shared/units.ts';

/**
 * How much of a log's beginning is kept; it is written as it comes. `LOG_TAIL_BYTES` of the end are written when the
 * log closes.
 */
const LOG_HEAD_BYTES = 4_000_000;
const LOG_TAIL_BYTES = 1_000_000;

export interface Log {
  /** Takes one line, without its newline. The bytes need only be valid during the call. */
  line(text: string | Buffer): void;
  /** Writes the buffered lines. Lines are buffered so that many short ones need few writes. */
  flush(): void;
  close(): void;
}

/** `mask` is applied to whole lines before they reach the disk. A log with nothing in it leaves no file. */
export function openLog(file: string, mask: (text: string) => string): Log {
  let fd: number | undefined;
  let pending = '';
  let headBytes = 0;
  const tail = ring(LOG_TAIL_BYTES);
  const flush = (): void => {
    if (pending === '') return;
    const text = mask(pending);
    pending = '';
    fd ??= fs.openSync(file, 'a', 0o600);
    fs.writeFileSync(fd, text);
  };
  return {
    flush,
    line(text: string | Buffer): void {
      if (headBytes < LOG_HEAD_BYTES) {
        const kept = text.toString().slice(0, LOG_TAIL_BYTES);
        pending += `${kept}\n`;
        headBytes += Buffer.byteLength(kept) + 1;
      } else tail.add(typeof text === 'string' ? Buffer.from(text) : text);
    },
    close(): void {
      try {
        pending += tail.text();
        flush();
      } finally {
        if (fd !== undefined) fs.closeSync(fd);
      }
    },
  };
}

/** A ring buffer that keeps the last `size` bytes of the lines added. */
function ring(size: number): { add(line: Buffer): void; text(): string } {
  let bytes: Buffer | undefined;
  let total = 0;
  return {
    add(line: Buffer): void {
      bytes ??= Buffer.allocUnsafe(size);
      const kept = line.subarray(0, size / 2);
      const fitted = kept.copy(bytes, total % size);
      kept.copy(bytes, 0, fitted);
      total += kept.length;
      bytes[total++ % size] = 0x0a;
    },
    text(): string {
      if (!bytes || total <= size) return bytes?.toString('utf8', 0, total) ?? '';
      const text = Buffer.concat([bytes.subarray(total % size), bytes.subarray(0, total % size)]).toString();
      // The first line is dropped: it has lost its beginning, so a secret in it might no longer be recognised.
      return `[pawl left out ${formatBytes(total - size)} here]\n${text.slice(text.indexOf('\n') + 1)}`;
    },
  };
}
