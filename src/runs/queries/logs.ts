import fs from 'node:fs';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripControlCharacters } from '../../core/shared/text.ts';
import type { RunResult } from '../../core/views/result.ts';
import { runFolder } from '../../store/home.ts';
import type { Host } from '../host.ts';
import { filesOf } from './log-files.ts';
import { findRun, listRuns } from './runs.ts';
import { pullFiles } from './shared-files.ts';

const TAIL_CHARACTERS = 20_000;
const FOLLOW_MS = 150;

export interface LogChoice {
  turn?: number;
  prompts?: boolean;
  /** Keep reading until the run has ended. */
  follow?: boolean;
}

interface LogFile {
  file: string;
  name: string;
  bytes: number;
  writtenAt: number;
}

/**
 * A run's logs in order, in pieces, with its children's unless one turn is chosen. `name` is such as "turn-2-repair",
 * or "run k3f9: turn-1-build" for a child's.
 */
export async function* readLogs(
  host: Host,
  id: string,
  choice: LogChoice,
): AsyncGenerator<{ name: string; text: string }> {
  const read = new Map<string, { bytes: number; decoder: StringDecoder }>();
  const finished = new Set<string>();
  for (;;) {
    const result = await findRun(host, id);
    const children = choice.turn === undefined ? await runsBelow(host, id, finished) : [];
    await Promise.all([id, ...children].map((run) => pullFiles(host.store, run)));
    const logs = [id, ...children].flatMap((run) => logsOf(host, run, run === id ? '' : `run ${run}: `, choice));
    if (children.length > 0) logs.sort((a, b) => a.writtenAt - b.writtenAt);
    for (const { file, name, bytes } of logs) {
      const seen = read.get(file) ?? { bytes: 0, decoder: new StringDecoder() };
      read.set(file, seen);
      if (bytes === seen.bytes) continue;
      for await (const chunk of fs.createReadStream(file, { start: seen.bytes })) {
        seen.bytes += chunk.length;
        yield { name, text: seen.decoder.write(chunk) };
      }
    }
    if (!choice.follow || !goesOnByItself(result)) return;
    await sleep(FOLLOW_MS);
  }
}

function goesOnByItself({ state, fleet }: RunResult): boolean {
  return fleet ? state !== undefined : state === 'running' || state === 'waiting';
}

/**
 * The ids of all descendants. One that has ended is returned once more and then skipped, since a long plan has
 * hundreds.
 */
async function runsBelow(host: Host, parent: string, finished: Set<string>): Promise<string[]> {
  const runs: string[] = [];
  for (const { id, outcome, updatedAt } of await listRuns(host, { parent })) {
    if (finished.has(`${id} ${updatedAt}`)) continue;
    if (outcome) finished.add(`${id} ${updatedAt}`);
    runs.push(id, ...(await runsBelow(host, id, finished)));
  }
  return runs;
}

function logsOf({ store }: Host, id: string, prefix: string, choice: LogChoice): LogFile[] {
  return filesOf(store.home, id)
    .filter(({ name }) => isChosen(name, choice))
    .map(({ name, bytes }) => {
      const file = path.join(runFolder(store.home, id), name);
      const writtenAt = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      return { file, bytes, writtenAt, name: prefix + name.replace(/^\d+-|\.log$|\.md$/g, '') };
    });
}

/** The end of a run's logs, for an agent to read. It holds nothing of the holdouts. */
export async function readTail(host: Host, id: string): Promise<string> {
  let tail = '';
  let last = '';
  for await (const { name, text } of readLogs(host, id, {})) {
    if (name.includes('holdout')) continue;
    tail = `${tail}${name === last ? '' : `\n── ${name} ──\n`}${stripControlCharacters(text)}`.slice(-TAIL_CHARACTERS);
    last = name;
  }
  return tail.trim();
}

function isChosen(name: string, { turn, prompts = false }: LogChoice): boolean {
  const ofKind = name.endsWith('.log') || (prompts && name.endsWith('.prompt.md'));
  return ofKind && (turn === undefined || name.includes(`-turn-${turn}-`));
}
