export type LineEnding = '\n' | '\r\n';

/** The line ending that most lines have. */
export function dominantLineEnding(bytes: Buffer): LineEnding {
  const endings = bytes.toString('latin1').match(/\r?\n/g) ?? [];
  const long = endings.filter((ending) => ending === '\r\n').length;
  return 2 * long > endings.length ? '\r\n' : '\n';
}

export function withLineEnding(bytes: Buffer, ending: LineEnding): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, ending), 'latin1');
}
