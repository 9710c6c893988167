import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { errorCode, errorMessage, InputError } from '../../core/shared/errors.ts';
import { formatBytes } from '../../core/shared/units.ts';
import { LIMITS } from '../goal/input.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** The text of a file in UTF-8, or in UTF-16 with a byte order mark, with any line endings. */
export function readTextFile(file: string, shownAs: string): string {
  const bytes = readUpToLimit(file, shownAs);
  if (bytes.length > LIMITS.fileBytes)
    throw new InputError(`${shownAs} is larger than ${formatBytes(LIMITS.fileBytes)}, which is the limit.`);
  const text = decode(bytes);
  if (text.includes('\0')) throw new InputError(`${shownAs} is not a text file. Save it as UTF-8.`);
  // The decoder puts this character in place of bytes that it cannot read.
  const unreadable = text.indexOf('\uFFFD');
  if (unreadable !== -1 && !isUtf8(bytes)) {
    const line = text.slice(0, unreadable).split('\n').length;
    throw new InputError(`${shownAs}:${line}: this is not UTF-8. Save the file as UTF-8.`);
  }
  return text.replace(/^\uFEFF+/, '').replace(/\r+\n?/g, '\n');
}

/** One buffer serves all reads, because a thousand loop files may be read at once. */
let buffer: Buffer | undefined;

/** Reads one byte past the limit at most. The file's size is not used, because a pipe or an endless device has none. */
function readUpToLimit(file: string, shownAs: string): Buffer {
  const capacity = LIMITS.fileBytes + 1;
  buffer ??= Buffer.allocUnsafe(capacity);
  let size = 0;
  let fd = -1;
  try {
    fd = fs.openSync(file, 'r');
    while (size < capacity) {
      const bytesRead = fs.readSync(fd, buffer, size, capacity - size, null);
      if (bytesRead === 0) break;
      size += bytesRead;
    }
    return buffer.subarray(0, size);
  } catch (error) {
    throw new InputError(`Could not read ${shownAs}: ${CAUSES[errorCode(error) ?? ''] ?? errorMessage(error)}.`);
  } finally {
    if (fd !== -1) fs.closeSync(fd);
  }
}

/** The new text of a file as UTF-8, with the line endings and the byte order mark that the file has now. */
export function withFileLineEndings(file: string, text: string): string {
  const before = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const byteOrderMark = before.startsWith('\uFEFF') ? '\uFEFF' : '';
  // In a UTF-16 file, a zero byte is between the two characters.
  const usesCrlf = /\r\0?\n/.test(before);
  return byteOrderMark + (usesCrlf ? text.replaceAll('\n', '\r\n') : text);
}

/** Writes atomically. A symbolic link stays a link, and the file keeps its permissions. */
export function writeTextFile(file: string, text: string): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  const real = existing ? fs.realpathSync(file) : file;
  const temporary = `${real}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(real), { recursive: true });
  try {
    fs.writeFileSync(temporary, withFileLineEndings(real, text), { mode: existing?.mode, flush: true });
    // The umask may have removed bits from the mode that the temporary file was created with.
    if (existing) fs.chmodSync(temporary, existing.mode);
    fs.renameSync(temporary, real);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
