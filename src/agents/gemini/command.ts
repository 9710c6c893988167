import fs from 'node:fs';
import { isEditingRole } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { Conversation, Request } from '../adapter.ts';
import { promptWithSchema } from '../shared/answer.ts';
import { writePrivate } from '../shared/scratch.ts';

export const GEMINI_ENV: Env = {
  // `--skip-trust` acts after the settings are read, so the branch's are not. This variable acts before.
  GEMINI_CLI_TRUST_WORKSPACE: undefined,
  // An editor's word that a folder is trusted would do the same.
  GEMINI_CLI_IDE_SERVER_PORT: undefined,
  GEMINI_CLI_IDE_WORKSPACE_PATH: undefined,
  GEMINI_CLI_TRUSTED_FOLDERS_PATH: undefined,
  // Its container would see neither the call's home nor git's objects.
  GEMINI_SANDBOX: 'false',
  GEMINI_CLI_NO_RELAUNCH: 'true',
  NO_BROWSER: 'true',
};

export function geminiCommand(request: Request, home: string): Pick<Conversation, 'command' | 'env' | 'inputFile'> {
  const { role, argument, scratch } = request;
  const command = [
    'gemini',
    '--output-format=stream-json',
    '--skip-trust',
    `--session-file=${writeSession(request)}`,
    `--approval-mode=${isEditingRole(role) ? 'yolo' : 'default'}`,
    ...(argument ? [`--model=${argument}`] : []),
  ];
  const inputFile = writePrivate(scratch, 'input.txt', 'Begin.');
  return { command, env: { ...GEMINI_ENV, GEMINI_CLI_HOME: home }, inputFile };
}

/**
 * On stdin, every `@word` would pull in a file whose name is like it, so the prompt is a session's first message.
 * One that starts with `/` or `?` would be dropped, hence the word before it.
 */
function writeSession(request: Request): string {
  const pictures = (request.images ?? []).map((file) => ({
    inlineData: { mimeType: 'image/png', data: fs.readFileSync(file, 'base64') },
  }));
  const content = [{ text: `Task:\n\n${promptWithSchema(request)}` }, ...pictures];
  const session = { sessionId: 'pawl', projectHash: 'pawl', messages: [{ id: 'task', type: 'user', content }] };
  return writePrivate(request.scratch, 'session.json', session);
}
