// Logs, prompts and screenshots through a shared store. Every machine reads them from a copy in its own home.
import fs from 'node:fs';
import path from 'node:path';
import type { JournalEntry } from '../../core/journal/events.ts';
import { runFolder } from '../../store/home.ts';
import type { Store } from '../../store/store.ts';
import { type Driver, ownerText } from '../../store/tables/leases.ts';
import { addChunks, readStoredChunks, type StoredChunk, sharedFiles } from '../../store/tables/run-files.ts';
import { filesOf, isRunFile } from './log-files.ts';

const SEND_MS = 1000;
export const CHUNK_BYTES = 1_000_000;

/** Updates this machine's copy of a run's files, and returns their sizes. Does nothing unless the store is shared. */
export async function pullFiles(store: Store, id: string): Promise<Map<string, number>> {
  const files = store.shared
    ? (await store.withRetry((db) => sharedFiles(db, id))).filter(({ name }) => isRunFile(name))
    : [];
  const folder = runFolder(store.home, id);
  for (const { name, size, at } of files) {
    const file = path.join(folder, name);
    const here = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (here >= size) continue;
    const pieces = await store.withRetry((db) => readStoredChunks(db, id, name, here));
    fs.mkdirSync(folder, { recursive: true });
    // Each chunk is written at its own offset, so two processes can do this at once.
    const fd = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
    for (const { from, bytes } of pieces) fs.writeSync(fd, bytes, 0, bytes.length, from);
    fs.futimesSync(fd, at / 1000, at / 1000);
    fs.closeSync(fd);
  }
  return new Map(files.map(({ name, size }) => [name, size]));
}

/** The journal names a screenshot by its path on the machine that took it. This gives the path of the copy here. */
export function copyOf({ home, shared }: Store, file: string): string {
  return shared ? path.join(runFolder(home, path.basename(path.dirname(file))), path.basename(file)) : file;
}

/** Copies these screenshots to this machine. A candidate's screenshots are among its own run's files. */
export async function pullCopies(store: Store, shots: readonly { file: string }[]): Promise<void> {
  for (const run of new Set(shots.map(({ file }) => path.basename(path.dirname(file))))) await pullFiles(store, run);
}

/** The journal with the screenshots' paths changed to those of the copies on this machine. */
export function withCopies(store: Store, entries: readonly JournalEntry[]): JournalEntry[] {
  return JSON.parse(JSON.stringify(entries), (key, value) =>
    key === 'screenshots' && Array.isArray(value)
      ? value.map((shot) => ({ ...shot, file: copyOf(store, shot.file) }))
      : value,
  );
}

function readChunk(file: string, from: number, to: number): StoredChunk {
  const fd = fs.openSync(file, 'r');
  const bytes = Buffer.alloc(Math.min(CHUNK_BYTES, to - from));
  const read = fs.readSync(fd, bytes, 0, bytes.length, from);
  fs.closeSync(fd);
  return { name: path.basename(file), from, bytes: bytes.subarray(0, read) };
}

/** Sends a run's files to the store as they grow. Call `send` before the ending is stored, and `close` afterwards. */
export async function shareFiles(
  store: Store,
  id: string,
  driver: Driver,
): Promise<{ send(): Promise<void>; close(): Promise<void> }> {
  const folder = runFolder(store.home, id);
  const stored = await store.withRetry((db) => sharedFiles(db, id));
  // Files that this machine wrote and never sent may have the same names as files that another has written since.
  for (const { name } of stored.length > 0 ? filesOf(store.home, id) : []) fs.rmSync(path.join(folder, name));
  const sent = stored.length > 0 ? await pullFiles(store, id) : new Map<string, number>();
  const sendAll = async (): Promise<void> => {
    for (;;) {
      const grown = filesOf(store.home, id)
        .filter(({ name, bytes }) => bytes > (sent.get(name) ?? 0))
        .slice(0, 20);
      const pieces = grown.map(({ name, bytes }) => readChunk(path.join(folder, name), sent.get(name) ?? 0, bytes));
      if (pieces.length === 0) return;
      await store.transaction((db) => addChunks(db, id, ownerText(driver), pieces));
      for (const { name, from, bytes } of pieces) sent.set(name, from + bytes.length);
      if (grown.length < 20 && pieces.every(({ bytes }) => bytes.length < CHUNK_BYTES)) return;
    }
  };
  let sending: Promise<void> | undefined;
  // A log that cannot be sent must not fail the run.
  const start = (): Promise<void> => {
    sending ??= sendAll()
      .catch(() => {})
      .finally(() => {
        sending = undefined;
      });
    return sending;
  };
  const timer = setInterval(start, SEND_MS);
  const send = async (): Promise<void> => Promise.resolve(sending).then(start);
  return {
    send,
    close(): Promise<void> {
      clearInterval(timer);
      return send();
    },
  };
}
