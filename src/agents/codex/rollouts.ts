// Codex prints usage only when a turn succeeds, and never prints the usage of sub-agents. Each thread's rollout file
// records usage after every response: $CODEX_HOME/sessions/YYYY/MM/DD/rollout-TIME-THREAD.jsonl.
import fs from 'node:fs';
import path from 'node:path';
import { followLines } from '../shared/tail-file.ts';
import { type UsageRecord, usageRecord } from './protocol.ts';

const DAY_MS = 86_400_000;
/** Far longer than a usage record. A file's first line may be longer, but has the ids at its start. */
const LINE_BYTES = 8192;
const FILE_NAME = /^rollout-.*-([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/;

/** Returns a function that gives the records written since its last call, by the thread and by its sub-agents. */
export function followRollouts(home: string, rootThread: string, since: number): () => UsageRecord[] {
  const tails = new Map<string, () => UsageRecord[]>();
  return (): UsageRecord[] => {
    for (const folder of dayFolders(home, since)) {
      for (const name of fs.readdirSync(folder)) {
        const thread = FILE_NAME.exec(name)?.[1];
        // Ids sort by time, so the threads from before this one need not be opened.
        if (!thread || thread < rootThread || tails.has(thread)) continue;
        tails.set(thread, tail(path.join(folder, name), thread, rootThread));
      }
    }
    return [...tails.values()].flatMap((readNew) => readNew());
  };
}

/** The folders are named by local date. A day to each side covers every time zone. */
function dayFolders(home: string, since: number): string[] {
  const days = Math.ceil((Date.now() - since) / DAY_MS) + 3;
  return Array.from({ length: days }, (_, day) => new Date(since + (day - 1) * DAY_MS).toISOString())
    .map((date) => path.join(home, 'sessions', ...date.slice(0, 10).split('-')))
    .filter((folder) => fs.existsSync(folder));
}

function tail(file: string, thread: string, rootThread: string): () => UsageRecord[] {
  const records: UsageRecord[] = [];
  /** Whether the file belongs to this call, as its first line tells. Other Codex processes write to the same folder. */
  let ours: boolean | undefined;
  const onLine = (line: Buffer): void => {
    ours ??= line.includes(`"session_id":"${rootThread}"`);
    const record = ours && line.includes('"token_usage_record"') ? parseRecord(line) : undefined;
    // A sub-agent's file may start with a copy of its parent's history.
    if (record?.thread_id === thread) records.push(record);
  };
  const readNew = followLines(file, LINE_BYTES, onLine, () => ours !== false);
  return (): UsageRecord[] => {
    readNew();
    return records.splice(0);
  };
}

function parseRecord(line: Buffer): UsageRecord | undefined {
  try {
    return usageRecord.parse(JSON.parse(line.toString())).payload;
  } catch {
    return undefined;
  }
}
