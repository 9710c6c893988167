import fs from 'node:fs';
import { isEditingRole } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { CallRequest, Conversation } from '../adapter.ts';
import { promptAsTask } from '../shared/answer.ts';
import { writePrivate } from '../shared/scratch.ts';

export const GEMINI_ENV: Env = {
  // `--skip-trust` applies after the settings are read, so the branch's settings stay unread. This variable would apply
  // before.
  GEMINI_CLI_TRUST_WORKSPACE: undefined,
  // An editor could also mark the folder as trusted, through these variables.
  GEMINI_CLI_IDE_SERVER_PORT: undefined,
  GEMINI_CLI_IDE_WORKSPACE_PATH: undefined,
  GEMINI_CLI_TRUSTED_FOLDERS_PATH: undefined,
  // Gemini's own sandbox is a container, which would see neither the call's home folder nor git's objects.
  GEMINI_SANDBOX: 'false',
  GEMINI_CLI_NO_RELAUNCH: 'true',
  NO_BROWSER: 'true',
};

export function geminiCommand(request: CallRequest, home: string): Pick<Conversation, 'command' | 'env' | 'inputFile'> {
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
 * Passes the prompt as the first message of a saved session. On stdin, every `@word` would attach a file with a similar
 * name. A message that starts with `/` or `?` would be dropped, so "Task:" comes first.
 */
function writeSession(request: CallRequest): string {
  const imageParts = (request.images ?? []).map((file) => ({
    inlineData: { mimeType: 'image/png', data: fs.readFileSync(file, 'base64') },
  }));
  const content = [{ text: promptAsTask(request) }, ...imageParts];
  const session = { sessionId: 'pawl', projectHash: 'pawl', messages: [{ id: 'task', type: 'user', content }] };
  return writePrivate(request.scratch, 'session.json', session);
}
