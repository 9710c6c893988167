// Reads a run's logs, prompts and screenshots in chunks, so that a large file is as quick as a small one.
import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine, stripControlCharacters } from '../../core/shared/text.ts';
import { runFolder } from '../../store/home.ts';

const CHUNK_BYTES = 64_000;
const AGENT_LOG = /-(build|repair|verify|report|plan|judge|tune)\.log$/;

export interface RunFile {
  /** Such as `0007-turn-2-repair.log`. */
  name: string;
  bytes: number;
}

export interface FileChunk {
  text: string;
  /** `from` and `to` are the chunk's byte offsets. `bytes` is the size of the whole file. */
  from: number;
  to: number;
  bytes: number;
}

export function isRunFile(name: string): boolean {
  return /^\d+-[^/]*\.(log|prompt\.md|png|patch)$/.test(name);
}

function namesIn(folder: string): string[] {
  return (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    .filter(isRunFile)
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
}

/** In the order in which the files were created. The caller must have checked that `id` is a run's id. */
export function filesOf(home: string, id: string): RunFile[] {
  const folder = runFolder(home, id);
  return namesIn(folder).map((name) => ({
    name,
    bytes: fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size ?? 0,
  }));
}

/** Throws unless `name` is a regular file in the run's folder. */
export function pathOf(home: string, id: string, name: string): string {
  const folder = runFolder(home, id);
  if (namesIn(folder).includes(name) && fs.lstatSync(path.join(folder, name)).isFile()) return path.join(folder, name);
  throw new InputError(`Run ${id} has no file "${oneLine(name, 80)}". pawl gc may have removed it.`);
}

/**
 * The chunk that begins at `from`, or ends at `to`, or else the last one. Its other end is moved to a nearby line
 * break.
 */
export function readChunk(file: string, at: { from?: number; to?: number }, most = CHUNK_BYTES): FileChunk {
  const fd = fs.openSync(file, 'r');
  try {
    const bytes = fs.fstatSync(fd).size;
    const forward = at.from !== undefined;
    const start = Math.min(bytes, at.from ?? Math.max(0, Math.min(at.to ?? bytes, bytes) - most));
    const buffer = Buffer.alloc(Math.min(forward ? start + most : (at.to ?? bytes), bytes) - start);
    const read = buffer.subarray(0, fs.readSync(fd, buffer, 0, buffer.length, start));
    const first = forward || start === 0 ? 0 : edgeNear(read, 0, read.indexOf('\n') + 1);
    const last =
      !forward || start + read.length === bytes
        ? read.length
        : edgeNear(read, read.length - 4, read.lastIndexOf('\n') + 1);
    return {
      text: stripControlCharacters(read.toString('utf8', first, last)),
      from: start + first,
      to: start + last,
      bytes,
    };
  } finally {
    fs.closeSync(fd);
  }
}

/**
 * Where to cut: at the offset `line` unless that loses half of the chunk, or else at the first whole character from
 * `wanted`.
 */
function edgeNear(read: Buffer, wanted: number, line: number): number {
  if (line > 0 && Math.abs(line - wanted) < read.length / 2) return line;
  let edge = Math.max(0, wanted);
  while (edge < wanted + 3 && ((read[edge] ?? 0) & 0xc0) === 0x80) edge++;
  return edge;
}

/** When any of these runs last printed, with the line if an agent printed it. A check's last line is seldom useful. */
export function lastOutput(home: string, ids: readonly string[]): { at: number; line: string } | undefined {
  const logs = ids.flatMap((id) => {
    const name = namesIn(runFolder(home, id)).findLast((each) => each.endsWith('.log'));
    const file = path.join(runFolder(home, id), name ?? '');
    const stat = name ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    return stat?.isFile() ? { file, at: Math.round(stat.mtimeMs) } : [];
  });
  const [latest] = logs.sort((a, b) => b.at - a.at);
  const line =
    latest && AGENT_LOG.test(latest.file) && readChunk(latest.file, {}, 2000).text.trimEnd().split('\n').at(-1);
  return latest && { at: latest.at, line: oneLine(line || '', 160) };
}
