import fs from 'node:fs';
import path from 'node:path';
import { errorCode, errorMessage, InputError } from '../core/errors.ts';
import { formatBytes } from '../core/units.ts';
import { LIMITS } from './input.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** A file's text however an editor saved it: UTF-8, UTF-16 or Windows-1252, with any line endings. */
export function readTextFile(file: string, shownAs: string): string {
  const bytes = readUpToLimit(file, shownAs);
  if (bytes.length > LIMITS.fileBytes)
    throw new InputError(`${shownAs} is larger than ${formatBytes(LIMITS.fileBytes)}, which is the limit.`);
  const text = decode(bytes);
  if (text.includes('\0')) throw new InputError(`${shownAs} is not a text file. Save it as UTF-8.`);
  return text.replace(/^\uFEFF+/, '').replace(/\r+\n?/g, '\n');
}

/** Reused, because a thousand loop files may be read at once. */
let buffer: Buffer | undefined;

/** Reads and does not ask for the size, so that a pipe works and an endless device is refused quickly. */
function readUpToLimit(file: string, shownAs: string): Buffer {
  const most = LIMITS.fileBytes + 1;
  buffer ??= Buffer.allocUnsafe(most);
  let [size, fd] = [0, -1];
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

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // As a stream, because some versions of Node take a short cut that reads it as Latin-1.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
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
