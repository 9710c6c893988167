// Gemini CLI prints usage only at the end. Its session files record usage after every response, also for sub-agents.
// They are the .jsonl files under HOME/.gemini/tmp/PROJECT/chats.
import fs from 'node:fs';
import path from 'node:path';
import { followFiles } from '../shared/tail-file.ts';
import { type SavedReply, savedReply } from './protocol.ts';

/** A reply is first written without its tools' input and output, so a longer line is a repeat. */
const LINE_BYTES = 1_000_000;

/** Returns a function that gives the replies written since its last call, each once. `home` is the call's own. */
export function followSessions(home: string): () => SavedReply[] {
  const folder = path.join(home, '.gemini', 'tmp');
  const seen = new Set<string>();
  const replies: SavedReply[] = [];
  const onLine = (line: Buffer): void => {
    const reply = line.includes('"tokens":{') ? parseReply(line) : undefined;
    if (!reply || seen.has(reply.id)) return;
    seen.add(reply.id);
    replies.push(reply);
  };
  const readNew = followFiles(() => sessionFiles(folder), LINE_BYTES, onLine);
  return (): SavedReply[] => {
    readNew();
    return replies.splice(0);
  };
}

function sessionFiles(folder: string): string[] {
  try {
    return fs.readdirSync(folder).flatMap((project) => {
      const chats = path.join(folder, project, 'chats');
      const names = fs.existsSync(chats) ? fs.readdirSync(chats, { recursive: true, encoding: 'utf8' }) : [];
      return names.filter((name) => name.endsWith('.jsonl')).map((name) => path.join(chats, name));
    });
  } catch {
    return [];
  }
}

function parseReply(line: Buffer): SavedReply | undefined {
  try {
    return savedReply.parse(JSON.parse(line.toString()));
  } catch {
    return undefined;
  }
}
