// Converts file names, which need not be UTF-8, to strings without loss. Each invalid byte becomes a lone surrogate,
// which is converted back to the same byte.
import { isUtf8 } from 'node:buffer';

const ESCAPED = /([\udc80-\udcff])/u;

export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (run) => {
    const raw = Buffer.from(run, 'latin1');
    return isUtf8(raw) ? raw.toString() : String.fromCharCode(...[...raw].map((byte) => 0xdc00 + byte));
  });
}

export function toBytes(text: string): Buffer {
  const parts = text.split(ESCAPED);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))));
}

/** The input of a git command that is given `-z`. */
export function nulList(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join('');
}
