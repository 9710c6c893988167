// The file that ties a conversation to its goal. The plugin's hook script starts pawl only if there is one.

import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../core/shared/errors.ts';
import { readJsonFile, writeJsonFile } from '../../workspace/files.ts';

export interface ConversationFile {
  run: string;
  /** The time of the ending that the person has been told of. */
  toldOf?: number;
}

function fileOf(home: string, conversation: string): string {
  if (!/^\w[\w-]{0,127}$/.test(conversation)) throw new InputError('The hook’s input has no usable session_id.');
  return path.join(home, 'conversations', conversation);
}

export function readConversationFile(home: string, conversation: string): ConversationFile | undefined {
  return readJsonFile(fileOf(home, conversation));
}

export function writeConversationFile(home: string, conversation: string, contents: ConversationFile): void {
  const file = fileOf(home, conversation);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  writeJsonFile(file, contents);
}

export function removeConversationFile(home: string, conversation: string): void {
  fs.rmSync(fileOf(home, conversation), { force: true });
}
