import fs from 'node:fs';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { plain } from '../core/text.ts';
import { runFolder } from '../store/home.ts';
import { filesOf } from './files.ts';
import type { Host } from './host.ts';
import { findRun } from './read.ts';

const TAIL_CHARACTERS = 20_000;
const FOLLOW_MS = 150;

export interface LogChoice {
  turn?: number;
  prompts?: boolean;
  /** Go on until the run has ended. */
  follow?: boolean;
}

/** A run's logs in order, in pieces. `name` is such as "turn-2-repair". */
export async function* readLogs(
  host: Host,
  id: string,
  choice: LogChoice,
): AsyncGenerator<{ name: string; text: string }> {
  const folder = runFolder(host.store.home, (await findRun(host, id)).id);
  const read = new Map<string, { bytes: number; decoder: StringDecoder }>();
  for (;;) {
    const { state } = await findRun(host, id);
    for (const { name: file, bytes } of filesOf(host.store.home, id).filter(({ name }) => isChosen(name, choice))) {
      const seen = read.get(file) ?? { bytes: 0, decoder: new StringDecoder() };
      read.set(file, seen);
      if (bytes === seen.bytes) continue;
      for await (const chunk of fs.createReadStream(path.join(folder, file), { start: seen.bytes })) {
        seen.bytes += chunk.length;
        yield { name: file.replace(/^\d+-|\.log$|\.md$/g, ''), text: seen.decoder.write(chunk) };
      }
    }
    if (!choice.follow || (state !== 'running' && state !== 'waiting')) return;
    await sleep(FOLLOW_MS);
  }
}

/** The end of a run's logs, for an agent to read. It holds nothing of the holdouts. */
export async function readTail(host: Host, id: string): Promise<string> {
  let [tail, last] = ['', ''];
  for await (const { name, text } of readLogs(host, id, {})) {
    if (name.includes('holdout')) continue;
    tail = `${tail}${name === last ? '' : `\n── ${name} ──\n`}${plain(text)}`.slice(-TAIL_CHARACTERS);
    last = name;
  }
  return tail.trim();
}

function isChosen(name: string, { turn, prompts = false }: LogChoice): boolean {
  const ofKind = name.endsWith('.log') || (prompts && name.endsWith('.prompt.md'));
  return ofKind && (turn === undefined || name.includes(`-turn-${turn}-`));
}
