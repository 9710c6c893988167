// Finds and reads a check's report files, and detects their format from their first bytes.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import picomatch from 'picomatch';
import { listFolder, type SourcePaths } from '../parse/source-paths.ts';

export type ReportFormat = 'junit' | 'tap' | 'sarif';

export const REPORT_BYTES = 100_000_000;
const MAX_FILES = 20_000;
const SNIFFED_BYTES = 4096;
const CHUNK_CHARACTERS = 65_536;

/** The regular files that `glob` matches. A folder matches everything in it, and symbolic links are not followed. */
export function filesMatching(glob: string, cwd: string, paths: SourcePaths): string[] {
  const { base, glob: pattern } = picomatch.scan(glob.replace(/^\.\//, ''));
  const start = path.resolve(cwd, base);
  if (!fs.existsSync(start)) return [];
  // pawl itself is not confined, and a change could have replaced a folder in the path with a link out of the worktree.
  const leavesWorktree = paths.inside(start) !== undefined && paths.inside(fs.realpathSync(start)) === undefined;
  return leavesWorktree ? [] : listFilesAt(start, pattern);
}

export function listFilesAt(start: string, pattern = ''): string[] {
  const stat = fs.lstatSync(start, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat?.isFile() && !pattern ? [start] : [];
  const matches = picomatch(pattern ? [pattern, `${pattern}/**`] : '**', { dot: true });
  const files: string[] = [];
  const folders: string[] = [''];
  for (const folder of folders) {
    for (const entry of listFolder(path.join(start, folder))) {
      const name = path.join(folder, entry.name);
      if (entry.isDirectory() && !/^(node_modules|\.git|\.venv)$/.test(entry.name)) folders.push(name);
      else if (entry.isFile() && files.length < MAX_FILES && matches(name)) files.push(path.join(start, name));
    }
  }
  return files.sort();
}

export function detectFormat(file: string): ReportFormat | undefined {
  const fd = fs.openSync(file, 'r');
  const buffer = Buffer.alloc(SNIFFED_BYTES);
  const head = buffer.subarray(0, fs.readSync(fd, buffer));
  fs.closeSync(fd);
  const text = decode(head).trimStart();
  if (text.startsWith('<')) return /<testsuites?[\s>/]/.test(text) ? 'junit' : undefined;
  if (text.startsWith('{')) return /sarif|"runs"\s*:/i.test(text) ? 'sarif' : undefined;
  return /^(?:TAP version \d|1\.\.\d|(?:not )?ok\b)/m.test(text) ? 'tap' : undefined;
}

/**
 * Reads UTF-8, or UTF-16 with a byte order mark, which .NET and PowerShell often write. A bad byte becomes U+FFFD, so
 * the rest of the report can still be read.
 */
export async function readReportText(file: string): Promise<string> {
  return decode(await fs.promises.readFile(file));
}

/** The report's text in chunks. Parsing a large report in one go would block timers and signals for seconds. */
export async function* readReportChunks(file: string): AsyncGenerator<string> {
  const text = await readReportText(file);
  for (let at = 0; at < text.length; at += CHUNK_CHARACTERS) {
    yield text.slice(at, at + CHUNK_CHARACTERS);
    await setImmediate();
  }
}
