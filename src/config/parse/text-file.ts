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

/** Reused, because a thousand loop files may be read at once. */
let buffer: Buffer | undefined;

/** Reads and does not ask for the size, so that a pipe works and an endless device is refused quickly. */
function readUpToLimit(file: string, shownAs: string): Buffer {
  const most = LIMITS.fileBytes + 1;
  buffer ??= Buffer.allocUnsafe(most);
  let size = 0;
  let fd = -1;
  try {
    fd = fs.openSync(file, 'r');
    for (let read = 1; read > 0 && size < most; size += read) read = fs.readSync(fd, buffer, size, most - size, null);
    return buffer.subarray(0, size);
  } catch (error) {
    throw new InputError(`Could not read ${shownAs}: ${CAUSES[errorCode(error) ?? ''] ?? errorMessage(error)}.`);
  } finally {
    if (fd !== -1) fs.closeSync(fd);
  }
}

/** The new text of a file as UTF-8, with the line endings and the byte order mark that the file has now. */
export function asSaved(file: string, text: string): string {
  const before = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  return (
    (before.startsWith('\uFEFF') ? '\uFEFF' : '') + (/\r\0?\n/.test(before) ? text.replaceAll('\n', '\r\n') : text)
  );
}

/** Whole or not at all. A link stays a link, and the file keeps its permissions. */
export function writeTextFile(file: string, text: string): void {
  const there = fs.statSync(file, { throwIfNoEntry: false });
  const real = there ? fs.realpathSync(file) : file;
  const draft = `${real}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(real), { recursive: true });
  try {
    fs.writeFileSync(draft, asSaved(real, text), { mode: there?.mode, flush: true });
    // The umask has taken bits from the mode that the draft was made with.
    if (there) fs.chmodSync(draft, there.mode);
    fs.renameSync(draft, real);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
