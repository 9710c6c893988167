import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { InputError } from '../core/shared/errors.ts';

/** The real path of a file. If the file is missing, the part of its path that exists is resolved. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync(file);
  } catch {
    return path.dirname(file) === file ? file : path.join(realPath(path.dirname(file)), path.basename(file));
  }
}

export function readIfExists(file: string): string | undefined {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : undefined;
}

/** Reads one of pawl's own JSON files. Undefined if the file is missing. */
export function readJsonFile<Value>(file: string): Value | undefined {
  const text = readIfExists(file);
  return text === undefined ? undefined : JSON.parse(text);
}

/** Writes a JSON file atomically: a crash leaves either the old value or the new value. */
export function writeJsonFile(file: string, value: unknown): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.new`, JSON.stringify(value));
  fs.renameSync(`${file}.new`, file);
}

/** Writes files for the user. Without `force`, throws if one of them exists with other content. */
export function writeNewFiles(files: readonly { file: string; text: string }[], force: boolean): void {
  const there = files.find(({ file, text }) => fs.existsSync(file) && readIfExists(file) !== text);
  if (there && !force) throw new InputError(`${there.file} is there already. To write over it, add --force.`);
  for (const { file, text } of files) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
}

/** Removes a folder, and never follows a link. Also removes read-only folders, such as Go's module cache. */
export async function removeTree(folder: string): Promise<void> {
  try {
    await fs.promises.rm(folder, { recursive: true, force: true });
  } catch {
    execFileSync('chmod', ['-R', 'u+rwx', folder], { stdio: 'ignore' });
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function withTempFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-'));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Copies a git index with its times. Git trusts an entry only if its file is older than the index, so the copy must not
 * look newer.
 */
export function copyIndex(from: string, to: string): void {
  const { atime, mtime } = fs.statSync(from);
  fs.copyFileSync(from, to);
  fs.utimesSync(to, atime, mtime);
}

export async function diskUsage(file: string): Promise<number> {
  const stat = await fs.promises.lstat(file).catch(() => undefined);
  let bytes = (stat?.blocks ?? 0) * 512;
  const names = stat?.isDirectory() ? await fs.promises.readdir(file).catch(() => []) : [];
  for (const name of names) bytes += await diskUsage(path.join(file, name));
  return bytes;
}
