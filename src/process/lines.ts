const NEWLINE = 0x0a;

export interface LineSplitter {
  /** The chunk may be reused by the caller as soon as this returns. */
  write(chunk: Buffer): void;
  end(): void;
}

/**
 * Splits a byte stream into lines. Only the first `maxBytes` of each line are kept, so memory use is bounded.
 * `onLine` gets bytes, so that it can skip a line without decoding it. They are valid only during the call.
 */
export function splitLines(maxBytes: number, onLine: (line: Buffer) => void): LineSplitter {
  let parts: Buffer[] = [];
  let held = 0;
  const hold = (part: Buffer): void => {
    const kept = part.subarray(0, maxBytes - held);
    if (kept.length === 0) return;
    parts.push(Buffer.from(kept));
    held += kept.length;
  };
  const flush = (): void => {
    const line = Buffer.concat(parts);
    parts = [];
    held = 0;
    onLine(line);
  };
  return {
    write(chunk: Buffer): void {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
        if (held === 0) onLine(chunk.subarray(start, Math.min(end, start + maxBytes)));
        else {
          hold(chunk.subarray(start, end));
          flush();
        }
        start = end + 1;
      }
      hold(chunk.subarray(start));
    },
    end(): void {
      if (held > 0) flush();
    },
  };
}
